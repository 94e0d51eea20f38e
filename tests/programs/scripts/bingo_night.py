"""Deals bingo cards and calls numbers until each prize has been won."""

import random
from collections.abc import Callable, Iterator
from enum import Enum, auto


class Prize(Enum):
    CORNERS = auto()
    LINE = auto()
    FULL_HOUSE = auto()

    def __str__(self) -> str:
        return self.name.replace("_", " ").lower()


class Card:
    SIZE = 5
    issued = 0

    def __init__(self, owner: str, columns: list[list[int]]) -> None:
        Card.issued += 1
        self.serial = Card.issued
        self.owner = owner
        self.rows = [list(row) for row in zip(*columns)]
        self.marked: set[int] = set()

    @classmethod
    def deal(cls, owner: str) -> "Card":
        return cls(owner, [sorted(random.sample(range(low, low + 15), cls.SIZE)) for low in range(1, 76, 15)])

    def __contains__(self, number: int) -> bool:
        return any(number in row for row in self.rows)

    def __getitem__(self, cell: tuple[int, int]) -> bool:
        row, column = cell
        return self.rows[row][column] in self.marked

    def __str__(self) -> str:
        return "\n".join("".join("%4s" % ("--" if n in self.marked else n) for n in row) for row in self.rows)


RULES: dict[Prize, Callable[[Card], bool]] = {}


def rule(prize: Prize) -> Callable[[Callable[[Card], bool]], Callable[[Card], bool]]:
    def register(check: Callable[[Card], bool]) -> Callable[[Card], bool]:
        RULES[prize] = check
        return check

    return register


@rule(Prize.CORNERS)
def has_corners(card: Card) -> bool:
    return all(card[row, column] for row in (0, -1) for column in (0, -1))


@rule(Prize.LINE)
def has_line(card: Card) -> bool:
    return any(card.marked.issuperset(row) for row in card.rows)


@rule(Prize.FULL_HOUSE)
def has_everything(card: Card) -> bool:
    return len(card.marked) == Card.SIZE**2


def caller() -> Iterator[tuple[str, int]]:
    drum = list(range(1, 76))
    random.shuffle(drum)
    while drum:
        number = drum.pop()
        yield "BINGO"[(number - 1) // 15], number


def main() -> None:
    random.seed(88)
    cards = [Card.deal(owner) for owner in ["Vera", "Walt", "Yusuf"] for _ in range(random.randint(1, 3))]
    print(Card.issued, "cards sold")
    remaining = list(Prize)
    calls = caller()
    for turn, (letter, number) in enumerate(calls, 1):
        for card in cards:
            if number in card:
                card.marked.add(number)
        for prize in remaining[:]:
            winner = next(filter(RULES[prize], cards), None)
            if winner is not None:
                remaining.remove(prize)
                print(f"call {turn}, {letter}{number}: {winner.owner} wins {prize} on card {winner.serial:03d}")
                print(winner)
        if not remaining:
            break
    print("the next ball would have been", next(calls, None))


if __name__ == "__main__":
    main()
