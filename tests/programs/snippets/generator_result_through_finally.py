def inner():
    try:
        yield 1
        return 5
    finally:
        print(list(other()))


def other():
    yield 2
    return 6


def outer():
    result = yield from inner()
    yield result + 1


print(list(outer()))
