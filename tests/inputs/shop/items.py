from dataclasses import dataclass

from .limits import clamp


class Item:
    def __init__(self, weight: int) -> None:
        self.weight = clamp(weight)
        self.labels = ["new"]

    def pieces(self) -> int:
        return 1

    def share(self, total: int) -> int:
        return total // self.weight

    def label(self) -> str:
        return self.labels[0]

    def add_label(self, label: str) -> None:
        self.labels.append(label)


class Box(Item):
    def pieces(self) -> int:
        return 6


@dataclass
class Order:
    items: list[Item]
    discount: int = 0

    def first(self) -> Item:
        return self.items[0]
