"""A caller's documented exception excuses a private function too."""
from __future__ import annotations
# expect: abort index
# witness: b([])
def _d(xs: list[int]) -> int:
    return xs[0]
def a(xs: list[int]) -> int:
    """:raises IndexError: if empty"""
    return _d(xs)
def b(xs: list[int]) -> int:
    return a(xs)
