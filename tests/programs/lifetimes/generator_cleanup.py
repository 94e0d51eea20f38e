def pages(name, count):
    print("open", name)
    try:
        for number in range(1, count + 1):
            yield f"{name}:{number}"
    except GeneratorExit:
        print("interrupted", name)
        raise
    finally:
        print("close", name)


def first_page(name):
    reader = pages(name, 9)
    return next(reader)


def main():
    print(list(pages("full", 2)))
    reader = pages("closed", 5)
    print(next(reader))
    reader.close()
    print(next(reader, "exhausted"))
    pages("unstarted", 3).close()
    for page in pages("dropped", 5):
        if page.endswith("2"):
            break
    print("left the loop at", page)
    print(first_page("local"))
    reader = pages("resumed", 3)
    for page in reader:
        break
    print(page, list(reader))


main()
