"""Weights, zones and labels for parcels."""

import typing
from collections.abc import Iterable, Mapping, MutableSequence, Sequence, Set


# expect: ok
def mean_weight(grams: Iterable[int]) -> int:
    total = count = 0
    for weight in grams:
        total += weight
        count += 1
    return total // count if count else 0


# expect: abort division-by-zero
# witness: mean_heavy_weight([1])
def mean_heavy_weight(grams: Iterable[int]) -> int:
    total = count = 0
    for weight in grams:
        if weight > 1000:
            total += weight
            count += 1
    return total // count if total >= 0 else 0


# expect: ok
def first_oversize(sides: Iterable[int]) -> int | None:
    return next((side for side in sides if side > 120), None)


# expect: abort stop-iteration
# witness: first_undersize([])
def first_undersize(sides: Iterable[int]) -> int:
    return next(side for side in sides if side < 5)


# expect: ok
def total_postage(rates: Mapping[str, int]) -> int:
    return sum(rates[zone] for zone in rates)


# expect: abort key
# witness: postage_for({}, ["EU"])
def postage_for(rates: typing.Mapping[str, int], zones: Sequence[str]) -> int:
    return sum(rates[zone] for zone in zones)


# expect: ok
def load_next(queue: MutableSequence[str], embargoed: Set[str]) -> str | None:
    if len(queue) == 0 or queue[-1] in embargoed:
        return None
    return queue.pop()


# expect: abort index
# witness: peek_next([], set())
def peek_next(queue: MutableSequence[str], embargoed: Set[str]) -> str | None:
    if queue[-1] in embargoed or len(queue) == 0:
        return None
    return queue[-1]


# expect: ok
def longest_line(name: str, *lines: str) -> int:
    return max(len(line) for line in (name, *lines))


# expect: abort value
# witness: town_and_postcode("Leeds")
def town_and_postcode(*lines: str) -> str:
    town, postcode = lines[-2:]
    return town + " " + postcode


def labels_per_sheet(height: int = 40, *, columns: int = 2) -> int:
    return 280 // height * columns


# expect: ok
def small_labels(**layout: int) -> int:
    return labels_per_sheet(20, columns=layout.pop("columns", 3))


# expect: abort division-by-zero
# witness: custom_labels(height=0)
def custom_labels(**layout: int) -> int:
    return labels_per_sheet(layout.pop("height", 40), columns=1)
