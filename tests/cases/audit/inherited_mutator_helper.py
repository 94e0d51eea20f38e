"""A helper of inherited_mutator.py."""
from __future__ import annotations
class M:
    def __init__(self) -> None:
        self.xs = [1]
    def z(self) -> None:
        self.xs.clear()
