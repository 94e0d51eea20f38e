"""A private method that breaks a claim is called on an Any."""
from __future__ import annotations
class A:
    def __init__(self) -> None:
        self.n = 1
    def _set(self, n: int) -> None:
        self.n = n
    def a(self) -> None:
        self._set(2)
    # expect: abort division-by-zero
    # witness: a = A(); z([a]); a.k()
    def k(self) -> int:
        return 1 // self.n
def z(xs: list) -> None:
    for x in xs:
        x._set(0)
