"""A private method is called from a skipped function."""
from __future__ import annotations
class A:
    # expect: abort division-by-zero
    # witness: b(A())
    def _d(self, n: int) -> int:
        return 1 // n
    def a(self) -> int:
        return self._d(1)
def b(a):
    return a._d(0)
