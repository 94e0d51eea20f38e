"""Unions, a recursive alias, generics, Self, type[T], NewType, cast, and variadic parameters."""

from collections.abc import Iterable, Mapping
from typing import Generic, Literal, NewType, Self, TypeVar, Union, cast

T = TypeVar("T")
Tree = Union[int, list["Tree"]]
Metres = NewType("Metres", int)


class Queue(Generic[T]):
    limit = 3

    def __init__(self) -> None:
        self.items: list[T] = []

    def add(self, item: T) -> Self:
        self.items = [*self.items, item][-self.limit :]
        return self


class Latest(Queue[str]):
    limit = 1

    def only(self) -> str:
        return self.items[0]


def capacity(kind: type[Queue[str]]) -> int:
    return len(kind().add("a").add("b").items)


def describe(value: int | str | None) -> str:
    if isinstance(value, int):
        return f"number {value + 1}"
    return "nothing" if value is None else value.upper()


def total(tree: Tree) -> int:
    return tree if isinstance(tree, int) else sum(total(branch) for branch in tree)


def price(basket: Iterable[str], prices: Mapping[str, int]) -> int:
    return sum(prices.get(item, 0) for item in basket)


def pad(text: str, side: Literal["left", "right"] = "left") -> str:
    return text.rjust(4, ".") if side == "left" else text.ljust(4, ".")


def report(title: str, *values: int, **units: str) -> None:
    print(title, values, len(values), units, sorted(units))


def width(value: int | str) -> int:
    return len(cast(str, value))


print(Queue[int]().add(1).add(2).add(3).add(4).items, Latest().add("x").add("y").only())
print(capacity(Queue), capacity(Latest))
values: list[int | str | None] = [1, "two", None]
print([describe(value) for value in values], values)
print(total(4), total([1, [2, [3]], []]), Metres(5) + 1)
print(price(["tea", "jam"], {"tea": 3}), price(("tea", "tea"), {"tea": 3}), price({"jam"}, {"jam": 2}))
print(pad("a"), pad("b", "right"))
report("none")
report("some", 1, *[2, 3], length="m", area="ha")
print(width("four"))
print(width(4))
