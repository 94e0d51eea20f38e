"""Notes, bars and tempo markings."""

import enum
from typing import Literal, Required, TypedDict


class Clef(str, enum.Enum):
    TREBLE = "G"
    ALTO = "C"
    BASS = "F"


class Rest(enum.Enum):
    NONE = 0
    CROTCHET = 4
    QUAVER = 8

    # expect: ok
    @property
    def ticks(self) -> int:
        return 0 if self is Rest.NONE else 96 // self.value

    # expect: abort division-by-zero
    # witness: Rest.NONE.dotted_ticks
    @property
    def dotted_ticks(self) -> int:
        return 18 if self is Rest.QUAVER else 144 // self.value


MIDDLE_LINE = {Clef.TREBLE: "B", Clef.ALTO: "C", Clef.BASS: "D"}
NOTE_NAMES = {1.0: "semibreve", 0.5: "minim", 0.25: "crotchet"}


# expect: ok
def middle_lines() -> list[str]:
    return [MIDDLE_LINE[clef] for clef in Clef]


# expect: abort key
# witness: clef_named("TENOR")
def clef_named(name: str) -> Clef:
    return Clef[name]


# expect: ok
def plain_note(short: bool) -> str:
    return NOTE_NAMES[0.25 if short else 0.5]


# expect: abort key
# witness: halved_note(True)
def halved_note(short: bool) -> str:
    return NOTE_NAMES[(0.25 if short else 0.5) / 2]


class Marking(TypedDict, total=False):
    word: Required[Literal["largo", "andante", "presto"]]
    beats: int


BEATS = {"largo": 50, "andante": 90, "presto": 180}


# expect: ok
def beats_per_minute(marking: Marking) -> int:
    return marking["beats"] if "beats" in marking else BEATS[marking["word"]]


# expect: abort key
# witness: metronome({"word": "presto"})
def metronome(marking: Marking) -> int:
    return 50 if marking["word"] == "largo" else marking["beats"]


class Bar:
    def __init__(self, beats: int) -> None:
        self.notes = ["-"] * beats

    def __len__(self) -> int:
        return len(self.notes)

    def __setitem__(self, beat: int, note: str) -> None:
        self.notes[beat - 1] = note

    def __lt__(self, other: "Bar") -> bool:
        return len(self) < len(other)


# expect: ok
def end_on(bar: Bar, note: str) -> None:
    if bar:
        bar[len(bar)] = note


# expect: abort index
# witness: tie_over(Bar(1), "C")
def tie_over(bar: Bar, note: str) -> None:
    if bar:
        bar[len(bar) + 1] = note


# expect: ok
def times_longer(first: Bar, second: Bar) -> int:
    return 12 // len(first) if first > second else 0


# expect: abort division-by-zero
# witness: times_shorter(Bar(0), Bar(1))
def times_shorter(first: Bar, second: Bar) -> int:
    return 12 // len(first) if first < second else 0


class Metre:
    def __init__(self, beats: int, unit: int) -> None:
        if beats < 1 or unit < 0:
            raise ValueError("not a time signature")
        self._beats = beats
        self._unit = unit

    # This one needs a class invariant.
    # expect: ok
    def bars_in(self, beats: int) -> int:
        return beats // self._beats

    # expect: abort division-by-zero
    # witness: Metre(3, 0).ticks_per_beat()
    def ticks_per_beat(self) -> int:
        return 96 // self._unit
