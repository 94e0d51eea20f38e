"""A helper in another file makes a shallow copy."""
from __future__ import annotations
from copy_helper_helper import snap
class A:
    def __init__(self) -> None:
        self.xs: list[int] = []
        self.n = 0
    def push(self) -> None:
        self.xs.append(1)
        self.n += 1
    # expect: abort index
    # witness: a = A(); a.push(); b = a.saved(); a.pop(); b.pop()
    def pop(self) -> int:
        if self.n > 0:
            self.n -= 1
            return self.xs.pop()
        return 0
    def saved(self) -> A:
        return snap(self)
