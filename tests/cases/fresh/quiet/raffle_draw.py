"""Tickets and prizes in a village raffle."""
from collections.abc import Iterator
from enum import Enum


class Prize(Enum):
    HAMPER = "hamper"
    WINE = "wine"
    SOAP = "soap"


# expect: ok
def prize_named(text: str) -> Prize:
    """The prize written on a stub.

    :param text: what the stub says.
    :raises ValueError: if it names no prize.
    """
    return Prize(text.strip().lower())


# expect: abort value
# witness: prizes_on(["car"])
def prizes_on(stubs: list[str]) -> list[Prize]:
    """The prizes written on some stubs, blank ones left out."""
    return [prize_named(stub) for stub in stubs if stub]


class Drum:
    def __init__(self, tickets: list[int]) -> None:
        self._tickets = iter(tuple(tickets))
        self._drawn = 0

    def __iter__(self) -> Iterator[int]:
        return self

    # expect: ok
    def __next__(self) -> int:
        ticket = next(self._tickets)
        self._drawn += 1
        return ticket


class PrizeTable:
    def __init__(self, prizes: list[Prize]) -> None:
        self._left = list(prizes)

    def __iter__(self) -> Iterator[Prize]:
        return self

    # expect: abort index
    # witness: PrizeTable([]).__next__()
    def __next__(self) -> Prize:
        return self._left.pop(0)


# expect: ok
def first_winner(tickets: list[int]) -> int:
    return next(Drum(tickets), 0)


# expect: abort stop-iteration
# witness: list(winners([7]))
def winners(tickets: list[int]) -> Iterator[tuple[Prize, int]]:
    drum = Drum(tickets)
    for prize in Prize:
        yield prize, next(drum)
