"""Idioms of real packages: narrowing to outside classes, hashes, markers, and stores under computed names."""
import enum
import functools
import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

if sys.platform == "win32":
    def current() -> int:
        return 0
else:
    from os import getpid as current

def exported(function):
    function.is_exported = True
    return function

class ParseError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line

class CharError(ParseError):
    def __init__(self, line: int, char: str) -> None:
        self.line, self.char = line, char

class Colour(NamedTuple):
    name: str
    rgb: tuple[int, int, int]

class Palette(NamedTuple):
    colours: list[Colour]

@Mapping.register
class Options:
    def __init__(self, **given: Any) -> None:
        self.name = "a"
        for key, value in given.items():
            setattr(self, key, value)

    # expect: ok
    def title(self) -> str:
        return self.name.upper()

# expect: ok
def label(choice: object) -> str:
    return choice.name if isinstance(choice, enum.Enum) else str(choice)

# expect: ok
def line_of(error: Exception) -> int:
    return error.line if isinstance(error, ParseError) else 0

# expect: ok
def size(value: Any) -> int:
    return len(value) if isinstance(value, tuple) else 0

# expect: ok
def make_plain() -> ParseError:
    return make(ParseError)

# expect: abort type
# witness: make(CharError)
def make(kind: type[ParseError]) -> ParseError:
    return kind(1)

# expect: ok
def hash_colour(colour: Colour) -> int:
    return hash((colour, 1))

# expect: ok
def is_before(position: int | tuple[int, ...]) -> bool:
    return not isinstance(position, tuple) and position < 0

# expect: abort type
# witness: is_negative(())
def is_negative(position: int | tuple[int, ...]) -> bool:
    return position < 0

# expect: ok
def unless_same(text: str, other: str) -> str:
    return other[0] if text and text is other else ""

# expect: ok
def after_prefix(text: str, prefixes: tuple[str, ...]) -> int:
    return 1 // len(prefixes) if text.startswith(prefixes) else 0

# expect: abort string-index
# witness: first_after_prefix("", ("",))
def first_after_prefix(text: str, prefixes: tuple[str, ...]) -> str:
    return text[0] if text.startswith(prefixes) else ""

# expect: ok
def process() -> int:
    return current() + 1

# expect: ok
@exported
def count(*values: int) -> int:
    return len(values)

# expect: abort index
# witness: first()
@exported
def first(*values: int) -> int:
    return values[0]

def _count_of(counts: dict[str, int]) -> int:
    return counts["a"]

# expect: ok
def count_in_default() -> int:
    counts: defaultdict[str, int] = defaultdict(int)
    return _count_of(counts)

# expect: abort key
# witness: count_in_plain()
def count_in_plain() -> int:
    return _count_of({})

def halved(function: Callable[[int], int]) -> Callable[[int], int]:
    def wrapper(n: int) -> int:
        return function(n // 2)
    return functools.update_wrapper(wrapper, function)

# expect: abort division-by-zero
# witness: inverse(1)
@halved
def inverse(n: int) -> int:
    return 1 // n
