"""A method taken from an unrelated class breaks a claim."""
from __future__ import annotations
class M:
    def t(self) -> None:
        self.n = 0
class A:
    def __init__(self) -> None:
        self.n = 1
    t = M.t
    # expect: abort division-by-zero
    # witness: a = A(); a.t(); a.g()
    def g(self) -> int:
        return 1 // self.n
