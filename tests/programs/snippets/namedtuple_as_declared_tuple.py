from typing import NamedTuple


class T(NamedTuple):
    x: int
    y: int


def f(p: tuple[int, int]):
    print(p)


f(T(1, 2))
