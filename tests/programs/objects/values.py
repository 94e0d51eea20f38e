"""Enums, named tuples, typed dicts and the options of a dataclass."""

from dataclasses import InitVar, dataclass, field, replace
from enum import Enum, IntEnum, auto
from typing import ClassVar, NamedTuple, TypedDict


class Suit(Enum):
    CLUBS = auto()
    HEARTS = auto()
    SPADES = auto()

    def is_red(self) -> bool:
        return self is Suit.HEARTS


class Rank(IntEnum):
    JACK = 11
    KNAVE = 11
    QUEEN = 12


class Card(NamedTuple):
    rank: Rank
    suit: Suit = Suit.SPADES

    def label(self) -> str:
        return self.rank.name[0] + self.suit.name[0].lower()


class Rules(TypedDict, total=False):
    players: int
    trumps: Suit


@dataclass(frozen=True, order=True)
class Bid:
    tricks: int
    player: str = field(default="north", compare=False)


@dataclass(kw_only=True)
class Hand:
    size: ClassVar[int] = 13
    dealt: InitVar[int]
    cards: list[Card] = field(default_factory=list)
    missing: int = field(init=False, repr=False)

    def __post_init__(self, dealt: int) -> None:
        self.missing = self.size - dealt


@dataclass(kw_only=True)
class Dummy(Hand):
    shown: bool = False


for suit in Suit:
    print(suit, repr(suit), suit.name, suit.value, suit.is_red())
print(Suit(2), Suit["CLUBS"], Rank.KNAVE is Rank.JACK, len(Rank), Rank.QUEEN - Rank.JACK, Rank.JACK < Rank.QUEEN)
print({Suit.HEARTS: 30, Suit.CLUBS: 20}[Suit.HEARTS], {0.5: "half", 1.0: "whole"}[2 / 4])

card = Card(Rank.QUEEN)
rank, suit = card
print(card, card.label(), card[1], rank.value, suit, len(card))
print(card._replace(suit=Suit.HEARTS).label(), card == Card(Rank.QUEEN, Suit.SPADES))

rules: Rules = {"players": 4}
print("trumps" in rules, rules.get("trumps"), rules["players"])
rules["trumps"] = Suit.CLUBS
print(rules["trumps"].name)

bid = Bid(3)
print(bid, bid == Bid(3, "east"), bid < Bid(4), replace(bid, tricks=5), max([bid, Bid(1)]))
first, second = Hand(dealt=1), Dummy(dealt=2, shown=True)
first.cards.append(card)
print(first, second, first.missing, second.missing, first == Hand(dealt=1, cards=[card]))
print(Suit(4))
