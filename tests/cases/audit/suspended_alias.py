"""A generator yields while a list is changed through a local alias."""
from __future__ import annotations
from typing import Iterator
class A:
    def __init__(self) -> None:
        self._xs = [1]
    # expect: abort index
    # witness: a = A(); it = a.take(); next(it); a.g()
    def g(self) -> int:
        return self._xs[0]
    def take(self) -> Iterator[int]:
        xs = self._xs
        x = xs.pop()
        try:
            yield x
        finally:
            xs.append(x)
