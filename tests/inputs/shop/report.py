import os

from .items import Item
from .prices import each, halves


def line(item: Item, count: int) -> str:
    return f"{item.label()} {each(halves(10), count)}"


def stored(text: str) -> str:
    return os.listdir(text)[0]


def countdown(steps: list[int]) -> int:
    at = 0
    while at < len(steps) and steps[at] > 0:
        at += steps[at]
    return at


def unrelated(text: str) -> str:
    return text[0] if text else ""
