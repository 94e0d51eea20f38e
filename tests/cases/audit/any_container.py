"""A held list is changed through an attribute of an Any."""
from __future__ import annotations
from typing import Any
class A:
    def __init__(self) -> None:
        self.n = 1
        self.xs = [1]
    def k(self) -> int:
        return 1 // self.n
    # expect: abort index
    # witness: a = A(); z(a); a.g()
    def g(self) -> int:
        return self.xs[0]
def z(a: Any) -> None:
    a.n = 0
    a.xs.clear()
