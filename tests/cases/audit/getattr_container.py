"""A held list is changed through getattr with a computed name."""
from __future__ import annotations
class A:
    def __init__(self) -> None:
        self.xs = [1]
        self.ys = [1]
    # expect: abort index
    # witness: a = A(); a.reset(); a.g()
    def g(self) -> int:
        return self.xs[0]
    def reset(self) -> None:
        for name in ("xs", "ys"):
            getattr(self, name).clear()
