"""A held list is changed through a class pattern."""
from __future__ import annotations
class A:
    def __init__(self) -> None:
        self.xs = [1]
    # expect: abort index
    # witness: a = A(); take(a); a.g()
    def g(self) -> int:
        return self.xs[0]
def take(a: A) -> None:
    match a:
        case A(xs=ys):
            ys.clear()
