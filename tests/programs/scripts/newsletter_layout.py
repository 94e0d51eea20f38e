"""Lays out a club newsletter from nested blocks, at two page widths."""

import copy
import string
from abc import ABC, abstractmethod
from collections.abc import Iterator
from enum import Enum
from itertools import count, cycle, zip_longest


class Align(Enum):
    LEFT = "<"
    CENTRE = "^"
    RIGHT = ">"


class Block(ABC):
    @abstractmethod
    def lines(self, width: int) -> Iterator[str]:
        raise NotImplementedError

    @property
    @abstractmethod
    def words(self) -> int:
        raise NotImplementedError

    def render(self, width: int) -> str:
        return "\n".join(line.rstrip() for line in self.lines(width))


class Text(Block):
    def __init__(self, text: str, align: Align = Align.LEFT) -> None:
        self.text = text
        self.align = align

    @property
    def words(self) -> int:
        return len(self.text.split())

    @staticmethod
    def wrap(text: str, width: int) -> Iterator[str]:
        words = iter(text.split())
        line = next(words, "")
        for word in words:
            if len(line) + len(word) >= width:
                yield line
                line = word
            else:
                line += " " + word
        yield line

    def lines(self, width: int) -> Iterator[str]:
        for line in self.wrap(self.text, width):
            yield f"{line:{self.align.value}{width}}"


class Headline(Text):
    rule = "=-"

    def __init__(self, text: str) -> None:
        super().__init__(string.capwords(text), Align.CENTRE)

    def lines(self, width: int) -> Iterator[str]:
        yield from super().lines(width)
        yield "".join(mark for _, mark in zip(range(width), cycle(self.rule)))


class Stack(Block):
    def __init__(self, *children: Block) -> None:
        self.children = list(children)

    @classmethod
    def of_text(cls, *paragraphs: str) -> "Stack":
        return cls(*map(Text, paragraphs))

    @property
    def words(self) -> int:
        return sum(child.words for child in self.children)

    def lines(self, width: int) -> Iterator[str]:
        for child in self.children:
            yield from child.lines(width)


class Numbered(Stack):
    def lines(self, width: int) -> Iterator[str]:
        for number, child in zip(count(1), self.children):
            for row, line in enumerate(child.lines(width - 3)):
                yield ("   " if row else "%d. " % number) + line


class Columns(Stack):
    def lines(self, width: int) -> Iterator[str]:
        each = (width + 3) // len(self.children) - 3
        for parts in zip_longest(*(child.lines(each) for child in self.children), fillvalue=" " * each):
            yield " | ".join(parts)


def main() -> None:
    jobs = Numbered.of_text("Sand and varnish the oars.", "Return the trailer key.", "Pay subscriptions by May.")
    report = Text("The spring regatta was rowed in thick fog, and both crews still claim to have won it.")
    page = Stack(Headline("news from the boathouse"), Columns(report, jobs), Text("The Secretary", Align.RIGHT))
    print(page.render(60))
    leaflet = copy.deepcopy(page)
    leaflet.children.insert(2, Text("* free to members *", Align.CENTRE))
    jobs.children.clear()
    Headline.rule = "~"
    print(leaflet.render(39))
    print(f"the leaflet has {leaflet.words} words; the page is down to {page.words}")


if __name__ == "__main__":
    main()
