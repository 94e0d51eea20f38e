# Float, enum and tuple keys; IntEnum; enum methods and lookups; Literal; TypedDict with NotRequired.
"""Prices at a copy shop."""

from enum import Enum, IntEnum
from typing import Literal, NotRequired, TypedDict


class Finish(Enum):
    MATT = "matt"
    GLOSS = "gloss"

    # expect: ok
    def initial(self) -> str:
        return self.value[0]

    # expect: abort string-index
    # witness: Finish.MATT.fifth_letter()
    def fifth_letter(self) -> str:
        return self.value[4]


class Folds(IntEnum):
    FLAT = 0
    HALF = 1
    LETTER = 2


MARGINS = {0.5: "narrow", 1.0: "normal", 1.5: "wide"}
SHEET_CENTS = {(Finish.MATT, False): 5, (Finish.MATT, True): 8, (Finish.GLOSS, False): 9}


# expect: ok
def margin_name(inches: float) -> str:
    return MARGINS[inches] if inches in MARGINS else "custom"


# expect: abort key
# witness: gutter_name(0.75)
def gutter_name(inches: float) -> str:
    return MARGINS[inches] if 0.5 <= inches <= 1.5 else "custom"


# expect: ok
def single_sided(finish: Finish) -> int:
    return SHEET_CENTS[finish, False]


# expect: abort key
# witness: double_sided(Finish.GLOSS)
def double_sided(finish: Finish) -> int:
    return SHEET_CENTS[finish, True]


# expect: ok
def panel_width(millimetres: int, folds: Folds) -> int:
    return millimetres // (folds + 1)


# expect: abort division-by-zero
# witness: crease_gap(297, Folds.FLAT)
def crease_gap(millimetres: int, folds: Folds) -> int:
    return millimetres // folds


# expect: ok
def folds_for(pages: int) -> Folds:
    return Folds(pages % 3)


# expect: abort value
# witness: folds_for_booklet(3)
def folds_for_booklet(pages: int) -> Folds:
    return Folds(pages % 4)


# expect: ok
def sheets(pages: int, per_sheet: Literal[1, 2, 4]) -> int:
    return pages // per_sheet


# expect: abort index
# witness: tray_name(3)
def tray_name(tray: Literal[1, 2, 3]) -> str:
    return ("manual", "upper", "lower")[tray]


class Job(TypedDict):
    pages: int
    copies: NotRequired[int]


# expect: ok
def impressions(job: Job) -> int:
    return job["pages"] * job.get("copies", 1)


# expect: abort key
# witness: staples({"pages": 4})
def staples(job: Job) -> int:
    return job["copies"] if job["pages"] > 1 else 0
