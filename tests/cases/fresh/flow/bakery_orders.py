# Functions as values: factories, bound methods, partial, tables of handlers, and a decorator with arguments.
"""Scaling recipes and working through the orders of a bakery."""

import functools
from collections.abc import Callable

Lookup = Callable[[dict[str, str], str], int]


def scaler(serves: int) -> Callable[[int, int], int]:
    def scale(grams: int, guests: int) -> int:
        return grams * guests // serves

    return scale


# expect: ok
def scale_dough(weights: list[int], serves: int, guests: int) -> list[int]:
    scale = scaler(max(serves, 1))
    return [scale(grams, guests) for grams in weights]


# expect: abort division-by-zero
# witness: scale_icing([200], 0, 4)
def scale_icing(weights: list[int], serves: int, guests: int) -> list[int]:
    scale = scaler(serves)
    serves = max(serves, 1)
    return [scale(grams, guests) for grams in weights]


# expect: ok
def last_out_of_oven(first: str, others: list[str]) -> str:
    rack = [first]
    put, take = rack.append, rack.pop
    for loaf in others:
        put(loaf)
    return take()


# expect: abort index
# witness: last_off_the_shelf("rye")
def last_off_the_shelf(fresh: str) -> str:
    shelf: list[str] = []
    take = shelf.pop
    shelf = shelf + [fresh]
    return take()


def boxes(pieces: int, per_box: int) -> int:
    return (pieces + per_box - 1) // per_box


# expect: ok
def muffin_boxes(orders: list[int]) -> int:
    in_sixes = functools.partial(boxes, per_box=6)
    return sum(map(in_sixes, orders))


# expect: abort division-by-zero
# witness: bagel_boxes([0])
def bagel_boxes(orders: list[int]) -> int:
    in_dozens = functools.partial(boxes, 12)
    return sum(map(in_dozens, orders))


def or_default(default: int, *errors: type[Exception]) -> Callable[[Lookup], Lookup]:
    def decorate(lookup: Lookup) -> Lookup:
        @functools.wraps(lookup)
        def forgiving(card: dict[str, str], field: str) -> int:
            try:
                return lookup(card, field)
            except errors:
                return default

        return forgiving

    return decorate


# expect: ok
@or_default(180, KeyError, ValueError)
def oven_degrees(card: dict[str, str], field: str) -> int:
    return int(card[field])


# expect: abort value
# witness: proving_minutes({"prove": "overnight"}, "prove")
@or_default(60, KeyError)
def proving_minutes(card: dict[str, str], field: str) -> int:
    return int(card[field])


# expect: ok
def run_counter(keys: list[str]) -> int:
    queue: list[int] = []
    issued = 0

    def arrive() -> None:
        nonlocal issued
        issued += 1
        queue.append(issued)

    def serve() -> None:
        if queue:
            queue.pop(0)

    actions = {"+": arrive, "-": serve}
    for key in keys:
        if key in actions:
            actions[key]()
    return len(queue)


# expect: abort none
# witness: run_hatch(["?"])
def run_hatch(keys: list[str]) -> int:
    waiting = 0

    def arrive() -> None:
        nonlocal waiting
        waiting += 1

    def serve() -> None:
        nonlocal waiting
        waiting = max(0, waiting - 1)

    actions = {"+": arrive, "-": serve}
    for key in keys:
        action = actions.get(key)
        action()
    return waiting
