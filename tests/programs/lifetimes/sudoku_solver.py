"""Solves sudoku grids by backtracking and says whether each answer is the only one."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import product
from typing import NamedTuple

PUZZLES = {
    "morning": "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79",
    "smudged": "53..7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5.........",
    "misprint": "53..7..5.6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79",
    "hopeless": "531.7....6..195....98....6.8...6...34..8.3..17...2...6.6....28....419..5....8..79",
}


class Square(NamedTuple):
    row: int
    column: int

    @property
    def box(self) -> int:
        return self.row // 3 * 3 + self.column // 3


SQUARES = [Square(*pair) for pair in product(range(9), repeat=2)]


@lru_cache(maxsize=81)
def peers(square: Square) -> tuple[Square, ...]:
    return tuple(
        s for s in SQUARES if s != square and (s.row == square.row or s.column == square.column or s.box == square.box)
    )


class Grid:
    def __init__(self, text: str) -> None:
        self.digits: dict[Square, int] = {}
        self.guesses = 0
        for square, mark in zip(SQUARES, text, strict=True):
            if mark.isdigit():
                if int(mark) not in self.options(square):
                    raise ValueError(f"the {mark} at {square} clashes")
                self.digits[square] = int(mark)

    def __len__(self) -> int:
        return len(self.digits)

    def __contains__(self, square: Square) -> bool:
        return square in self.digits

    def __str__(self) -> str:
        marks = [self.digits.get(square, ".") for square in SQUARES]
        return "\n".join("  {}{}{} {}{}{} {}{}{}".format(*marks[i : i + 9]) for i in range(0, 81, 9))

    def options(self, square: Square) -> set[int]:
        return set(range(1, 10)) - {self.digits[peer] for peer in peers(square) if peer in self.digits}

    @contextmanager
    def pencilled(self, square: Square, digit: int) -> Iterator[None]:
        self.guesses += 1
        self.digits[square] = digit
        try:
            yield
        finally:
            del self.digits[square]

    def solutions(self) -> Iterator[str]:
        if len(self) == len(SQUARES):
            yield str(self)
            return
        square = min((s for s in SQUARES if s not in self), key=lambda s: len(self.options(s)))
        for digit in sorted(self.options(square)):
            with self.pencilled(square, digit):
                yield from self.solutions()


def main() -> None:
    for title, text in PUZZLES.items():
        try:
            grid = Grid(text)
        except ValueError as error:
            print(f"{title}: {error}")
            continue
        search = grid.solutions()
        first, second = next(search, None), next(search, None)
        verdict = "no answer" if first is None else "one answer" if second is None else "several answers"
        del search
        print(f"{title}: {len(grid)} clues, {verdict} after {grid.guesses} guesses")
        if first is not None:
            print(first)


if __name__ == "__main__":
    main()
