from functools import reduce
from itertools import tee


def probe():
    yield from [1.0, 2.0, 3.0]


def drop(rs):
    return (r for r in rs if r > 1)


def tap(rs):
    for r in rs:
        yield r


def main():
    s = reduce(lambda stream, stage: stage(stream), (drop, tap), probe())
    a, b = tee(s)
    for r in a:
        print(r)


main()
