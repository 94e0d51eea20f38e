import math
from collections import Counter
from typing import Any

SORTED = sorted({3, 0, 2})


# expect: ok
def removes_least(xs: list[float]) -> int:
    return xs.index(min(xs)) if xs else 0


# expect: abort value
# witness: removes_computed([math.nan])
def removes_computed(xs: list[float]) -> None:
    if xs:
        xs.remove(xs[0] * 1.0)


# expect: abort assertion
# witness: in_tuple(math.nan)
def in_tuple(x: float) -> None:
    if (x, 1) == (x, 1):
        assert x == x


# expect: ok
def sorted_set_is_constant() -> int:
    return 1 // SORTED[1]


# expect: abort division-by-zero
# witness: fails_in_any_order({0, 1})
def fails_in_any_order(keys: set[int]) -> int:
    return sum(1 // key for key in keys) if len(keys) > 1 else 0


# expect: ok
def superset_stops_early() -> bool:
    return {2}.issuperset(1 // x for x in [1, 0])


# expect: abort division-by-zero
# witness: superset_goes_on()
def superset_goes_on() -> bool:
    return {1}.issuperset(1 // x for x in [1, 0])


# expect: abort value
# witness: unpacks_one_more()
def unpacks_one_more() -> int:
    a, b = (1 // x for x in [1, 1, 1, 0])
    return a + b


# expect: ok
def counts_a_copy(counts: Counter[str]) -> None:
    counts.update(key + "x" for key in list(counts))


# expect: ok
def zips_a_changed_dict() -> int:
    table = {1: 1}
    return len(list(zip(table, [table.setdefault(2, 0)])))


# expect: unknown
def clears_through_any(xs: list[int], other: Any) -> int:
    if not xs:
        return 0
    other.clear()
    return xs[0]


# expect: unknown
def int_prints_as_int() -> None:
    xs: list[float] = [1, 2.5]
    assert str(xs[0]) == "1.0"


# expect: abort none
# witness: log_to_no_base(None)
def log_to_no_base(base: float | None) -> float:
    return math.log(2.0, base) if base is None else 0.0


# expect: unknown
def minus_zero_as_key() -> None:
    assert str({-0.0: 1}) == "{0.0: 1}"
