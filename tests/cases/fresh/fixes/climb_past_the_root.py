"""Finds the heading of an outline that a new heading belongs under."""
from __future__ import annotations

from typing import Iterable, Optional


class Heading:
    def __init__(self, title: str, level: int, parent: Optional[Heading] = None) -> None:
        self.title = title
        self.level = level
        self.parent = parent
        self.children: list[Heading] = []

    def add(self, title: str, level: int) -> Heading:
        child = Heading(title, level, self)
        self.children.append(child)
        return child


# expect: abort none
# witness: outline("Guide", [(1, "Second title")])
def outline(title: str, headings: Iterable[tuple[int, str]]) -> Heading:
    root = node = Heading(title, 1)
    for level, text in headings:
        if level < 1:
            continue
        while node.level >= level:
            node = node.parent
        node = node.add(text.strip("# "), level)
    return root


# expect: ok
def outline_fixed(title: str, headings: Iterable[tuple[int, str]]) -> Heading:
    root = node = Heading(title, 1)
    for level, text in headings:
        if level < 1:
            continue
        while node.parent is not None and node.level >= level:
            node = node.parent
        node = node.add(text.strip("# "), level)
    return root
