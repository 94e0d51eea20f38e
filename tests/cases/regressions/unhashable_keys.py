# Each of these fails on a value that cannot be hashed.

from dataclasses import dataclass
from typing import Any


@dataclass
class Point:
    x: int


# expect: unknown
def digest(point: Point) -> int:
    return hash(point)


# expect: unknown
def is_known(value: object, known: set[int]) -> bool:
    return value in known


# expect: unknown
def look_up(key: Any, table: dict[str, int]) -> int:
    return table.get(key, 0)
