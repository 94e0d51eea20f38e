"""Outside code gets the object before its constructor has established a claim."""
from __future__ import annotations
from typing import Callable
class W:
    def __init__(self, register: Callable[[Callable[[], int]], None]) -> None:
        self.rows: list[int] = []
        register(self.first)
        self.rows.append(1)
    # expect: abort index
    # witness: W(lambda f: f())
    def first(self) -> int:
        return self.rows[0]
