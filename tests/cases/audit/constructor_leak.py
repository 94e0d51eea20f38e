"""A constructor registers the object and then raises."""
from __future__ import annotations
ALL: list[A] = []
class A:
    def __init__(self, n: int) -> None:
        self.n = n
        ALL.append(self)
        if n <= 0:
            raise ValueError
    def g(self) -> int:
        return 1 // self.n
# expect: abort division-by-zero
# witness: import unittest; unittest.TestCase().assertRaises(ValueError, A, 0); h()
def h() -> int:
    return sum(a.g() for a in ALL)
