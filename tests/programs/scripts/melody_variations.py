"""Transposes, reverses and mirrors a short tune, and guesses its key."""

from collections import Counter
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import reduce, total_ordering
from itertools import accumulate, pairwise, product

NAMES = ["C", "C#", "D", "Eb", "E", "F", "F#", "G", "Ab", "A", "Bb", "B"]


@total_ordering
class Note:
    def __init__(self, pitch: int) -> None:
        self.pitch = pitch

    @classmethod
    def named(cls, text: str) -> "Note":
        return cls(NAMES.index(text[:-1]) + 12 * (int(text[-1]) + 1))

    @property
    def hertz(self) -> float:
        return 440.0 * 2 ** ((self.pitch - 69) / 12)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Note):
            return NotImplemented
        return self.pitch == other.pitch

    def __lt__(self, other: "Note") -> bool:
        return self.pitch < other.pitch

    def __hash__(self) -> int:
        return self.pitch

    def __add__(self, semitones: int) -> "Note":
        return Note(self.pitch + semitones)

    def __str__(self) -> str:
        octave, step = divmod(self.pitch, 12)
        return f"{NAMES[step]}{octave - 1}"

    def __repr__(self) -> str:
        return f"Note({str(self)!r})"


class Melody:
    def __init__(self, notes: Iterable[Note]) -> None:
        self.notes = list(notes)

    def __len__(self) -> int:
        return len(self.notes)

    def __iter__(self) -> Iterator[Note]:
        yield from self.notes

    def __getitem__(self, index: int) -> Note:
        return self.notes[index]

    def __contains__(self, note: Note) -> bool:
        return note in self.notes

    def __add__(self, other: "Melody") -> "Melody":
        return Melody([*self, *other])

    def __str__(self) -> str:
        return " ".join(str(note) for note in self)


class Transposer:
    def __init__(self, semitones: int) -> None:
        self.semitones = semitones

    def __call__(self, melody: Melody) -> Melody:
        return Melody(note + self.semitones for note in melody)


class Mode(Enum):
    MAJOR = (2, 2, 1, 2, 2, 2)
    MINOR = (2, 1, 2, 2, 1, 2)

    def fit(self, tonic: int, melody: Melody) -> int:
        scale = {step % 12 for step in accumulate(self.value, initial=tonic)}
        return sum(note.pitch % 12 in scale for note in melody) + (melody[-1].pitch % 12 == tonic)


def mirror(melody: Melody) -> Melody:
    return Melody(Note(2 * melody[0].pitch - note.pitch) for note in melody)


def main() -> None:
    theme = Melody(Note.named(text) for text in ["G4", "B4", "D5", "C5", "B4", "E4", "F#4", "A4", "G4"])
    variations = {
        "theme": theme,
        "up a fourth": Transposer(5)(theme),
        "backwards": Melody(reversed(theme)),
        "mirrored": mirror(theme),
    }
    for title, melody in variations.items():
        mode, tonic = max(product(Mode, range(12)), key=lambda key: key[0].fit(key[1], melody))
        print("%-12s %-34s %s %s" % (title, melody, NAMES[tonic], mode.name.lower()))
    piece = reduce(lambda a, b: a + b, variations.values())
    print(f"{len(piece)} notes from {min(piece)} ({min(piece).hertz:.1f} Hz) to {max(piece)}")
    print("most played:", Counter(piece).most_common(3))
    print("rising steps:", sum(b >= a for a, b in pairwise(piece)))
    print("uses middle C:", Note(60) in theme, Note(60) in piece)


if __name__ == "__main__":
    main()
