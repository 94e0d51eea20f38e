# __slots__, fields first set outside __init__, class attributes as defaults, and outside base classes.
"""Loans and fines at a lending library."""

import logging


class Copy:
    __slots__ = ("barcode", "shelf")

    def __init__(self, barcode: str) -> None:
        self.barcode = barcode
        self.shelf = 0


class Card:
    __slots__ = ("holder", "pin")

    def __init__(self, holder: str) -> None:
        self.holder = holder

    def activate(self, pin: int) -> None:
        self.pin = pin


# expect: ok
def shelf_after_move(barcode: str, shelf: int) -> int:
    copy = Copy(barcode)
    copy.shelf = shelf
    return copy.shelf


# expect: abort attribute
# witness: flag_damage("b1")
def flag_damage(barcode: str) -> Copy:
    copy = Copy(barcode)
    copy.damaged = True
    return copy


# expect: ok
def issue(holder: str, pin: int) -> int:
    card = Card(holder)
    card.activate(pin)
    return card.pin


# expect: abort attribute
# witness: reissue("Ada", 0)
def reissue(holder: str, pin: int) -> int:
    card = Card(holder)
    if pin:
        card.activate(pin)
    return card.pin


class Loan:
    renewals = 0

    def __init__(self, due_day: int) -> None:
        self.due_day = due_day

    def renew(self) -> None:
        self.renewals += 1
        self.due_day += 21

    def close(self, day: int) -> None:
        self.returned_day = day

    # expect: ok
    def may_renew(self) -> bool:
        return self.renewals < 3

    # expect: abort attribute
    # witness: Loan(30).days_late()
    def days_late(self) -> int:
        return max(0, self.returned_day - self.due_day)


class LimitReached(Exception):
    def __init__(self, titles: tuple[str, ...]) -> None:
        super().__init__("too many loans")
        self.titles = titles

    # expect: ok
    def latest(self) -> str:
        return self.titles[-1] if self.titles else ""

    # expect: abort index
    # witness: LimitReached(()).earliest()
    def earliest(self) -> str:
        return self.titles[0]


class BranchFilter(logging.Filter):
    # expect: ok
    def sampled(self, serial: int, every: int) -> bool:
        return every < 1 or serial % every == 0

    # expect: abort division-by-zero
    # witness: BranchFilter().thinned(1, 0)
    def thinned(self, serial: int, every: int) -> bool:
        return every < 0 or serial % every == 0

    # expect: ok
    def filter(self, record: logging.LogRecord) -> bool:
        return record.levelno >= logging.WARNING or record.name.startswith("branch")


class Waitlist(list[str]):
    # expect: ok
    def next_reader(self) -> str | None:
        return self[0] if self else None

    # expect: abort index
    # witness: Waitlist().last_reader()
    def last_reader(self) -> str:
        return self[-1]
