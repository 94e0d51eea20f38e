"""Formatting an `object` runs the project's __str__ in the middle of a method."""
from __future__ import annotations
import logging
class A:
    def __init__(self) -> None:
        self.n = 1
    def t(self, o: object) -> str:
        self.n = 0
        s = f"{o}"
        self.n = 1
        return s
    # expect: abort division-by-zero
    # witness: a = A(); a.t(a)
    def __str__(self) -> str:
        return str(1 // self.n)
