"""Draws a week of temperatures as a row of bars."""
from __future__ import annotations

from collections.abc import Iterable, Iterator


def _known(readings: Iterable[int | None]) -> Iterator[int]:
    return (reading for reading in readings if reading is not None)


def _bar(height: int) -> str:
    return "#" * max(0, min(height, 8))


# expect: abort division-by-zero
# witness: bars([7, None, 7])
def bars(readings: list[int | None], floor: int | None = None) -> list[str]:
    values = list(_known(readings))
    if len(values) < 2:
        return []
    low = min(values) if floor is None else floor
    span = max(values) - low
    return ["?" if reading is None else _bar(8 * (reading - low) // span) for reading in readings]


# expect: ok
def bars_fixed(readings: list[int | None], floor: int | None = None) -> list[str]:
    values = list(_known(readings))
    if len(values) < 2:
        return []
    low = min(values) if floor is None else floor
    span = (max(values) - low) or 1
    return ["?" if reading is None else _bar(8 * (reading - low) // span) for reading in readings]
