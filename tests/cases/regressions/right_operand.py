# The left operand's method gets a named tuple as it is, and not the plain tuple that it also is.
from typing import NamedTuple


class Point(NamedTuple):
    x: int
    y: int


class Scale:
    def __mul__(self, other: object) -> int:
        return 0 if isinstance(other, Point) else 1

    def __lt__(self, other: object) -> bool:
        return isinstance(other, Point)


# expect: abort division-by-zero
# witness: product_is_zero(0)
def product_is_zero(n: int) -> int:
    return 10 // (Scale() * Point(n, 1))


# expect: ok
def product_is_not_one(n: int) -> int:
    return 10 // (Scale() * Point(n, 1) - 1)


# expect: abort assertion
# witness: is_less(0)
def is_less(n: int) -> None:
    assert not Scale() < Point(n, 1)
