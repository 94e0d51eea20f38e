"""An overflow leaves a method half-way."""
from __future__ import annotations
class A:
    def __init__(self) -> None:
        self.n = 1
    def t(self, o: float) -> None:
        self.n = 0
        if o == o:
            k = int(o)
        self.n = 1
    # expect: abort division-by-zero
    # witness: import unittest; a = A(); unittest.TestCase().assertRaises(OverflowError, a.t, float("inf")); a.g()
    def g(self) -> int:
        return 1 // self.n
