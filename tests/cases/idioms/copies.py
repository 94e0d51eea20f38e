"""Objects that are made with `__new__`, or that hand `self` on while they are built."""
from __future__ import annotations


class Brush:
    def __init__(self, width: int) -> None:
        self.width = width
        self.colour = "black"

    def copy(self) -> Brush:
        new = Brush.__new__(Brush)
        new.__dict__ = self.__dict__.copy()
        return new

    @classmethod
    def fine(cls) -> Brush:
        new = cls.__new__(cls)
        new.width = 1
        new.colour = "grey"
        return new


# expect: ok
def strokes(length: int) -> int:
    return length // Brush.fine().copy().width


# expect: abort division-by-zero
# witness: strokes_with(Brush(0), 0)
def strokes_with(brush: Brush, length: int) -> int:
    return length // brush.copy().width


class Pen:
    def __init__(self) -> None:
        self.ink = 1
        self.nib = "fine"

    @classmethod
    def dry(cls) -> Pen:
        new = object.__new__(cls)
        new.ink = 0
        return new


# expect: ok
def ink_left() -> int:
    return Pen.dry().ink


# expect: abort attribute
# witness: nib_of_dry_pen()
def nib_of_dry_pen() -> str:
    return Pen.dry().nib


class Cursor:
    def __init__(self, page: Page) -> None:
        self.page = page


class Page:
    # expect: ok
    def __init__(self, lines: int) -> None:
        self.cursor = Cursor(self)
        self.on_turn = self.turn
        self.lines = lines

    def turn(self) -> None:
        self.lines = 0


# expect: abort division-by-zero
# witness: words_per_line(0, 0)
def words_per_line(words: int, lines: int) -> int:
    return words // Page(lines).cursor.page.lines
