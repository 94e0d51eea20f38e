"""Iterating an Iterable argument may raise."""
from __future__ import annotations
from typing import Iterable
# expect: abort division-by-zero
# witness: f(map(int, "x"))
def f(o: Iterable[int]) -> int:
    n = 0
    try:
        for x in o:
            pass
        n = 1
    except ValueError:
        pass
    return 1 // n
