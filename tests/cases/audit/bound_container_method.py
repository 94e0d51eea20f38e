"""A bound method of a held list is handed out."""
from __future__ import annotations
from typing import Callable
class A:
    def __init__(self) -> None:
        self.xs = [1]
    # expect: abort index
    # witness: a = A(); a.popper()(); a.g()
    def g(self) -> int:
        return self.xs[0]
    def popper(self) -> Callable[[], int]:
        return self.xs.pop
