"""Records as keys, caches that show, arguments that are passed on, and other ways with values."""
import functools
import html
import io
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple


class Seat(NamedTuple):
    row: int
    letter: str


@dataclass(frozen=True)
class Gate:
    number: int


# expect: ok
def passengers(seats: dict[Seat, str]) -> list[str]:
    return [seats[seat] for seat in seats]


# expect: abort key
# witness: neighbour(0)
def neighbour(row: int) -> str:
    return {Seat(1, "A"): "Ito"}[Seat(row, "A")]


# expect: abort division-by-zero
# witness: spread(1)
def spread(number: int) -> int:
    return 10 // (len({Gate(1), Gate(number)}) - 1)


@functools.cache
def stops(count: int) -> list[int]:
    return [0] * count


# expect: ok
def first_stop(count: int) -> int:
    found = stops(count)
    return found[0] if found else -1


# expect: abort index
# witness: last_stop(0)
def last_stop(count: int) -> int:
    return stops(count)[-1]


def fare(base: int, riders: int = 1) -> int:
    return base // riders


def logged(label: str, *args: int, **kwargs: int) -> int:
    return fare(*args, **kwargs)


# expect: ok
def single_fare(base: int) -> int:
    return logged("single", base, riders=2)


# expect: abort division-by-zero
# witness: group_fare(0, 0)
def group_fare(base: int, riders: int) -> int:
    return logged("group", base, riders=riders)


# expect: ok
def widest(points: list[tuple[int, int]]) -> int:
    if not points:
        return 0
    xs, _ = zip(*points)
    return max(xs)


# expect: abort value
# witness: tallest([])
def tallest(points: list[tuple[int, int]]) -> int:
    _, ys = zip(*points)
    return max(ys)


# expect: ok
def padding(count: int) -> int:
    return ((0,) * (abs(count) + 1))[0]


# expect: abort index
# witness: margin(0)
def margin(count: int) -> int:
    return ((0,) * count)[0]


# expect: ok
def language(headers: Mapping[str, str] | None) -> str:
    return dict(headers or {}).get("lang", "en")


# expect: abort key
# witness: host(None)
def host(headers: Mapping[str, str] | None) -> str:
    return dict(headers or {})["host"]


# expect: ok
def count_of(values: list[object], kind: type) -> int:
    return sum(1 for value in values if isinstance(value, kind))


def is_a(value: object, kind: type) -> bool:
    return isinstance(value, kind)


# expect: abort assertion
# witness: checked_name(0)
def checked_name(name: int) -> None:
    assert is_a(name, str)


if sys.platform == "win32":

    def separator() -> str:
        return "\\"

else:

    def separator() -> str:
        return "/"


# expect: ok
def last_part(path: str) -> str:
    return path.split(separator())[-1]


# expect: abort string-index
# witness: initial("")
def initial(name: str) -> str:
    out = io.StringIO()
    out.write(name)
    return html.escape(name)[0]
