from __future__ import annotations
from dataclasses import dataclass
from typing import ClassVar


@dataclass
class A:
    x: int = 1


@dataclass
class B(A):
    x: ClassVar[int] = 0


# expect: abort division-by-zero
# witness: f()
def f() -> int:
    return 1 // B().x
