# Vending machine as a state machine. Button presses come from stdin.
import sys
from collections import Counter, namedtuple

Product = namedtuple("Product", "name price")
COINS = (200, 100, 50, 20, 10)


class Refused(Exception):
    pass


class State:
    def __init__(self, machine):
        self.machine = machine

    def coin(self, value):
        raise Refused("not taking coins")

    def select(self, slot):
        raise Refused("insert coins first")

    def cancel(self):
        raise Refused("nothing to cancel")

    def key(self):
        raise Refused("finish the sale first")

    def refill(self, slot, count):
        raise Refused("door is locked")


class Waiting(State):
    def coin(self, value):
        return Paying(self.machine).coin(value)

    def key(self):
        return Servicing(self.machine)


class Paying(State):
    credit = 0

    def coin(self, value):
        value = int(value)
        if value not in COINS:
            raise Refused("%d is not a coin we take" % value)
        self.credit += value
        self.machine.cashbox[value] += 1
        return self

    def select(self, slot):
        name, price = self.machine.products[slot]
        if not self.machine.stock[slot]:
            raise Refused(name + " is sold out")
        if price > self.credit:
            raise Refused("%s needs %d more" % (name, price - self.credit))
        change = self.machine.pay_out(self.credit - price)
        self.machine.stock[slot] -= 1
        print("    * %s drops, change %s" % (name, change or "none"))
        return Waiting(self.machine)

    def cancel(self):
        print("    * returned", self.machine.pay_out(self.credit))
        return Waiting(self.machine)


class Servicing(State):
    def refill(self, slot, count):
        self.machine.stock[slot] += int(count)
        return self

    def key(self):
        return Waiting(self.machine)


class Machine:
    def __init__(self, **products):
        self.products = products
        self.stock = dict.fromkeys(products, 1)
        self.cashbox = Counter({20: 2, 10: 1})
        self.state = Waiting(self)

    @property
    def takings(self):
        return sum(coin * n for coin, n in self.cashbox.items())

    def pay_out(self, amount):
        coins = []
        for coin in COINS:
            n = min(amount // coin, self.cashbox[coin])
            coins += [coin] * n
            amount -= coin * n
        if amount:
            raise Refused("exact change only")
        self.cashbox.subtract(coins)
        return coins

    def press(self, action, *args):
        handler = getattr(self.state, action, None)
        if handler is None:
            raise Refused("no such button")
        self.state = handler(*args)


machine = Machine(A1=Product("crisps", 120), A2=Product("flapjack", 150), B1=Product("water", 90))
refusals = 0
for line in sys.stdin:
    words = line.split()
    if not words:
        continue
    print("%-10s<- %s" % (type(machine.state).__name__, " ".join(words)))
    try:
        machine.press(*words)
    except Refused as why:
        refusals += 1
        print("    !", why)
    except KeyError as slot:
        print("    ! no slot", slot)
print("stock:", machine.stock)
print("cash: %d in %s" % (machine.takings, sorted(machine.cashbox.elements())))
print("refusals:", refusals)
