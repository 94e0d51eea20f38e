"""A private method is called on an Any."""
from __future__ import annotations
from typing import Any
class A:
    # expect: abort division-by-zero
    # witness: b(A())
    def _d(self, n: int) -> int:
        return 1 // n
    def a(self) -> int:
        return self._d(1)
def b(a: Any) -> int:
    return a._d(0)
