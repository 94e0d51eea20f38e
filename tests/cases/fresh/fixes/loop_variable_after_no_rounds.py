"""Writes a packing list in numbered boxes, with a footer that says how many there were."""
import io
from itertools import islice
from typing import Iterable, Iterator, List


def boxes(items: Iterable[str], size: int = 6) -> Iterator[List[str]]:
    remaining = iter(items)
    while box := list(islice(remaining, max(size, 1))):
        yield box


class PackingList:
    def __init__(self, customer: str, footer: bool = True) -> None:
        self.customer = customer
        self.footer = footer

    # expect: abort unbound
    # witness: PackingList("Ito").render([])
    def render(self, items: List[str]) -> str:
        out = io.StringIO()
        out.write(f"For {self.customer}\n")
        for number, box in enumerate(boxes(items), start=1):
            out.write(f"{number}. {', '.join(box)}\n")
        if self.footer:
            out.write(f"{number} boxes\n")
        return out.getvalue()

    # expect: ok
    def render_fixed(self, items: List[str]) -> str:
        out = io.StringIO()
        out.write(f"For {self.customer}\n")
        number = 0
        for number, box in enumerate(boxes(items), start=1):
            out.write(f"{number}. {', '.join(box)}\n")
        if self.footer:
            out.write(f"{number} boxes\n")
        return out.getvalue()
