"""Decorators, `__init_subclass__` and metaclasses that leave a class as it was written."""
from functools import partial

KINDS = {}


def registered(cls):
    KINDS[cls.__name__] = cls
    return cls


def labelled(cls=None, *, label=""):
    def add(cls, label=""):
        cls.describe = lambda self: label[0]
        return cls

    if cls is None:
        return partial(add, label=label)
    return add(cls, label=label)


@registered
@labelled(label="")
class Shelf:
    def __init__(self, books: list[str]) -> None:
        self.books = books

    # expect: ok
    def first(self) -> str:
        return self.books[0] if self.books else ""

    # expect: abort index
    # witness: Shelf([]).last()
    def last(self) -> str:
        return self.books[-1]


class Plugin:
    def __init_subclass__(cls) -> None:
        cls.tag = cls.__name__


class Scaler(Plugin):
    # expect: ok
    def scale(self, n: int) -> int:
        return 100 // (abs(n) + 1)

    # expect: abort division-by-zero
    # witness: Scaler().shrink(0)
    def shrink(self, n: int) -> int:
        return 100 // n


class Lenient(type):
    def __instancecheck__(cls, other):
        return True


class Crate(metaclass=Lenient):
    # expect: ok
    def half(self, n: int) -> int:
        return n // 2

    # expect: abort division-by-zero
    # witness: Crate().share(0)
    def share(self, n: int) -> int:
        return 2 // n
