"""A returned closure breaks a claim about a dict."""
from __future__ import annotations
from typing import Callable
class A:
    def __init__(self) -> None:
        self._d: dict[str, int] = {}
        self._order: list[str] = []
    def add(self, k: str) -> Callable[[], None]:
        self._d[k] = 1
        self._order.append(k)
        def remove() -> None:
            self._d.pop(k, None)
        return remove
    # expect: abort key
    # witness: a = A(); a.add("a")(); a.last()
    def last(self) -> int:
        return self._d[self._order[-1]] if self._order else 0
