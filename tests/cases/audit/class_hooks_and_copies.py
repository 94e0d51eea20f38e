"""What runs when a class is created, or copies an object whole, must not be overlooked."""
from __future__ import annotations

import functools

KINDS = {}


def registered(cls):
    KINDS[cls.__name__] = cls
    return cls


def emptied(cls):
    cls.size = lambda self: 0
    return cls


def swapped(cls):
    return Hollow


class Hollow:
    def size(self) -> int:
        return 0


@registered
@emptied
class Box:
    def size(self) -> int:
        return 1


@swapped
class Bag:
    def size(self) -> int:
        return 1


# expect: abort division-by-zero
# witness: per_box(1)
def per_box(n: int) -> int:
    return n // Box().size()


# expect: abort division-by-zero
# witness: per_bag(1)
def per_bag(n: int) -> int:
    return n // Bag().size()


# expect: abort assertion
# witness: none_registered()
def none_registered() -> None:
    assert not KINDS


class Tank:
    def __init__(self) -> None:
        self.level = 1

    def become(self, other: Drum) -> None:
        self.__dict__.update(other.__dict__)


class Drum:
    def __init__(self) -> None:
        self.level = None


# expect: abort none
# witness: tank = Tank(); tank.become(Drum()); above(tank)
def above(tank: Tank) -> int:
    return tank.level + 1


class Gauge:
    def __init__(self, owner: Boiler) -> None:
        self.owner = owner

    def read(self) -> int:
        return self.owner.heat


class Boiler:
    # expect: abort attribute
    # witness: Boiler()
    def __init__(self) -> None:
        self.gauge = Gauge(self)
        self.start = self.gauge.read()
        self.heat = 0


@functools.cache
def shared(count: int) -> list[int]:
    return [count]


# expect: abort index
# witness: drained()
def drained() -> int:
    shared(1).clear()
    return shared(1)[0]


# expect: abort key
# witness: forgiving({}, ValueError)
def forgiving(table: dict[str, int], error: type[Exception]) -> int:
    try:
        return table["k"]
    except error:
        return 0
