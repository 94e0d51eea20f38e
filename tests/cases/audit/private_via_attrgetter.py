"""A private property is read through attrgetter."""
from __future__ import annotations
from operator import attrgetter
class A:
    def __init__(self, n: int) -> None:
        self.n = n
    # expect: abort division-by-zero
    # witness: s([A(0)])
    @property
    def _r(self) -> int:
        return 1 // self.n
    def a(self) -> int:
        return self._r if self.n else 0
def s(xs: list[A]) -> list[A]:
    return sorted(xs, key=attrgetter("_r"))
