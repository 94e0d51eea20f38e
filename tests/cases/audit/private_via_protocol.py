"""A private method is called through a Protocol."""
from __future__ import annotations
from typing import Protocol
class P(Protocol):
    def _d(self, n: int) -> int: ...
class A:
    # expect: abort division-by-zero
    # witness: b(A())
    def _d(self, n: int) -> int:
        return 1 // n
    def a(self) -> int:
        return self._d(1)
def b(a: P) -> int:
    return a._d(0)
