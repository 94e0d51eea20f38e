"""Drives a snack machine through a day's events and exits with status 3 if it needs a visit."""

import sys
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial


class State(Enum):
    IDLE = auto()
    PAYING = auto()
    JAMMED = auto()


class MachineError(Exception):
    pass


class NoChange(MachineError):
    pass


@dataclass(slots=True)
class Slot:
    snack: str
    price: int
    left: int = 2


class Machine:
    COINS = (100, 50, 20, 10)

    def __init__(self, **slots: Slot) -> None:
        self.slots = slots
        self.coins = Counter({20: 1, 10: 1})
        self.inserted: list[int] = []
        self.state = State.IDLE

    def insert(self, *coins: int) -> str:
        if any(coin not in self.COINS for coin in coins):
            raise MachineError("coins rejected", coins)
        self.inserted += coins
        self.state = State.PAYING
        return f"credit {sum(self.inserted)}"

    def take_change(self, owed: int) -> list[int]:
        change: list[int] = []
        for coin in self.COINS:
            number = min(owed // coin, self.coins[coin])
            self.coins[coin] -= number
            owed -= number * coin
            change.extend([coin] * number)
        if owed:
            raise NoChange(f"{owed} short of change")
        return change

    def choose(self, code: str) -> str:
        slot = self.slots[code]
        if not slot.left or sum(self.inserted) < slot.price:
            raise MachineError("cannot sell {0.snack}: {0.left} left at {0.price}".format(slot))
        before = copy(self.coins)
        self.coins.update(self.inserted)
        try:
            change = self.take_change(sum(self.inserted) - slot.price)
        except NoChange:
            self.coins = before
            raise
        slot.left -= 1
        self.inserted, self.state = [], State.IDLE
        return f"{slot.snack}, change {change}"

    def refund(self) -> str:
        returned, self.inserted, self.state = self.inserted, [], State.IDLE
        return f"returned {returned}"

    def kick(self) -> str:
        self.state = State.JAMMED
        return "clunk"


def main() -> int:
    machine = Machine(a1=Slot("crisps", 80), a2=Slot("flapjack", 130, left=1), b1=Slot("mints", 60))
    table: dict[tuple[State, str], Callable[..., str]] = {
        (State.IDLE, "coin"): machine.insert,
        (State.IDLE, "kick"): machine.kick,
        (State.PAYING, "coin"): machine.insert,
        (State.PAYING, "refund"): machine.refund,
    }
    for code in machine.slots:
        table[State.PAYING, code] = partial(machine.choose, code)
    day = "a1, coin 100, a1, coin 100, a2, b1, coin 20 10, a2, coin 5, coin 100 50, a2, refund, kick, coin 50"
    for event in day.split(", "):
        verb, *numbers = event.split()
        action = table.get((machine.state, verb), lambda *_: "nothing happens")
        print(f"{machine.state.name:<7}{event:<12}", end=" ")
        try:
            print(action(*map(int, numbers)))
        except MachineError as error:
            print(f"{type(error).__name__}: {error}")
    print("cash box:", sorted(machine.coins.elements()))
    print(*machine.slots.values(), sep="\n")
    if machine.state is State.JAMMED:
        print("call the engineer", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
