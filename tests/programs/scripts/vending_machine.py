"""A vending machine whose behaviour lives in its state objects."""

from collections import Counter
from dataclasses import dataclass


class Refused(Exception):
    pass


@dataclass
class Slot:
    label: str
    price: int
    left: int = 2


class State:
    def coin(self, machine: "Machine", value: int) -> "State":
        raise Refused(f"coin {value} drops straight through")

    def choose(self, machine: "Machine", code: str) -> "State":
        raise Refused(f"{machine.slots[code].label} costs {machine.slots[code].price}")

    def key(self, machine: "Machine") -> "State":
        raise Refused("finish the sale first")

    def __repr__(self) -> str:
        return f"<{self.__class__.__name__}>"


class Idle(State):
    def coin(self, machine: "Machine", value: int) -> State:
        return Paying().coin(machine, value)

    def key(self, machine: "Machine") -> State:
        return Servicing()


class Paying(State):
    credit = 0

    def coin(self, machine: "Machine", value: int) -> State:
        if value not in Machine.ACCEPTED:
            return super().coin(machine, value)
        machine.coins[value] += 1
        self.credit += value
        return self

    def choose(self, machine: "Machine", code: str) -> State:
        slot = machine.slots[code]
        if not slot.left:
            raise Refused(slot.label + " is sold out")
        if self.credit < slot.price:
            return super().choose(machine, code)
        change = machine.pay_out(self.credit - slot.price)
        slot.left -= 1
        print(f"    {slot.label} drops, change {change}")
        return Idle()

    def __repr__(self) -> str:
        return f"<Paying {self.credit}>"


class Servicing(State):
    def key(self, machine: "Machine") -> State:
        for slot in machine.slots.values():
            slot.left = 3
        machine.coins.update({10: 4, 20: 2})
        return Idle()


class Machine:
    ACCEPTED = (100, 50, 20, 10)

    def __init__(self, **slots: Slot) -> None:
        self.slots = slots
        self.coins = Counter({20: 1})
        self.state: State = Idle()

    def pay_out(self, amount: int) -> list[int]:
        change: Counter[int] = Counter()
        for value in self.ACCEPTED:
            change[value] = min(amount // value, self.coins[value])
            amount -= value * change[value]
        if amount:
            raise Refused("exact money only")
        self.coins -= change
        return list(change.elements())

    def handle(self, event: str) -> None:
        if event.isdigit():
            self.state = self.state.coin(self, int(event))
        elif event in self.slots:
            self.state = self.state.choose(self, event)
        else:
            self.state = self.state.key(self)


if __name__ == "__main__":
    machine = Machine(A=Slot("water", 80, left=1), B=Slot("crisps", 110), C=Slot("flapjack", 150))
    for event in "A 100 A 100 5 A B 50 B key C key 50 key 100 100 B".split():
        try:
            machine.handle(event)
        except Refused as reason:
            print("    sorry,", reason)
        print(f"{event:>4} -> {machine.state}")
    print(sorted(machine.coins.items()), machine.slots)
