# A global is no constant when code that is not modelled, even only for what it calls, may change it. These functions
# can fail, but a witness may neither overwrite an upper-case name nor take an object out of one.

CHANGED_BY_FUNCTION = [1, 2]
CHANGED_AT_TOP = [1, 2]
UNTOUCHED = [1, 2]


# expect: unknown
def unsupported() -> None:
    try:
        pass
    except* Exception:
        pass


# expect: unknown
def reset() -> None:
    CHANGED_BY_FUNCTION.clear()
    unsupported()


# expect: unknown
def first() -> int:
    return CHANGED_BY_FUNCTION[0]


# expect: unknown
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


# expect: unknown
def is_unmarked(marker: Marker) -> None:
    assert marker not in MARKERS


# expect: ok
def new_is_unmarked() -> None:
    assert Marker(1) not in MARKERS
