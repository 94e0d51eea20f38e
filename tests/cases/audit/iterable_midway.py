"""An Iterable argument raises half-way through a method."""
from __future__ import annotations
from typing import Iterable
class A:
    def __init__(self) -> None:
        self._xs = [1]
    def load(self, o: Iterable[int]) -> None:
        self._xs.clear()
        self._xs.extend(o)
        self._xs.append(0)
    # expect: abort index
    # witness: import unittest; a = A(); unittest.TestCase().assertRaises(ValueError, a.load, map(int, "x")); a.g()
    def g(self) -> int:
        return self._xs[0]
