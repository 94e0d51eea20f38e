from collections.abc import Iterator
from contextlib import contextmanager


def numbers(name: str) -> Iterator[int]:
    try:
        yield from range(5)
    finally:
        print("closing", name)


@contextmanager
def first_number(name: str) -> Iterator[int]:
    source = numbers(name)
    yield next(source)
    print("leaving", name)


def repeated(name: str, stop_early: bool) -> Iterator[int]:
    source = numbers(name)
    first = next(source)
    yield first
    if stop_early:
        print("stopping", name)
        return
    yield first
    print("ending", name)


def endless() -> Iterator[int]:
    source = numbers("endless")
    first = next(source)
    while True:
        yield first


def main() -> None:
    for turn in range(2):
        with first_number(f"manager {turn}") as number:
            print("inside", number)
        print("after the manager")
        for number in repeated(f"loop {turn}", turn == 0):
            print("item", number)
        print("after the loop")
    for count, number in enumerate(endless()):
        print("item", number)
        if count == 1:
            break
    print("done")


main()
