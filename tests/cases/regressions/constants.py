# A global is no constant when code that is skipped, even only for what it calls, may change it.

CHANGED_BY_FUNCTION = [1, 2]
CHANGED_AT_TOP = [1, 2]
UNTOUCHED = [1, 2]


# expect: skipped
def unsupported() -> None:
    try:
        pass
    except Exception:
        pass


# expect: skipped
def reset() -> None:
    CHANGED_BY_FUNCTION.clear()
    unsupported()


# expect: abort index
# witness: reset(); first()
def first() -> int:
    return CHANGED_BY_FUNCTION[0]


# expect: abort index
# witness: second()
def second() -> int:
    return CHANGED_AT_TOP[0]


# expect: ok
def third() -> int:
    return UNTOUCHED[0]


CHANGED_AT_TOP.clear()
unsupported()


class Marker:
    def __init__(self, n: int) -> None:
        self.n = n


MARKERS = [Marker(1)]


# expect: abort assertion
# witness: is_unmarked(MARKERS[0])
def is_unmarked(marker: Marker) -> None:
    assert marker not in MARKERS


# expect: ok
def new_is_unmarked() -> None:
    assert Marker(1) not in MARKERS
