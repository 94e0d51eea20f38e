from __future__ import annotations
from dataclasses import dataclass


@dataclass
class A:
    x: int = 1


class B(A):
    x = 0


@dataclass
class C(B):
    x: int


# expect: abort division-by-zero
# witness: f()
def f() -> int:
    return 1 // C().x
