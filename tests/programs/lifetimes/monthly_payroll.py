"""Prints a month's payslips for salaried, hourly and commissioned staff."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise
from typing import ClassVar, NamedTuple


class Item(NamedTuple):
    label: str
    cents: int


class Employee(ABC):
    numbers: ClassVar[Iterator[int]] = count(101)
    pension_percent: ClassVar[int] = 5

    def __init__(self, name: str, *, team: str = "office") -> None:
        self.number = next(self.numbers)
        self.name = name
        self.team = team

    @abstractmethod
    def earnings(self) -> Iterator[Item]:
        """Yields everything that is paid before deductions."""

    @property
    def gross(self) -> int:
        return sum(item.cents for item in self.earnings())

    @staticmethod
    def tax_on(cents: int) -> int:
        bands = [(100_000, 20), (350_000, 40), (10**9, 0)]
        return sum(max(0, min(cents, top) - floor) * rate // 100 for (floor, rate), (top, _) in pairwise(bands))

    def payslip(self) -> Iterator[Item]:
        yield from self.earnings()
        pension = self.gross * self.pension_percent // 100
        if pension:
            yield Item("pension", -pension)
        yield Item("tax", -self.tax_on(self.gross - pension))


class Salaried(Employee):
    def __init__(self, name: str, monthly: int, **details: str) -> None:
        super().__init__(name, **details)
        self.monthly = monthly

    @classmethod
    def per_year(cls, name: str, yearly: int, **details: str) -> "Salaried":
        return cls(name, yearly * 100 // 12, **details)

    def earnings(self) -> Iterator[Item]:
        yield Item("salary", self.monthly)


class Seller(Salaried):
    def __init__(self, name: str, monthly: int, *sales: int) -> None:
        super().__init__(name, monthly, team="sales")
        self.sales = sales

    def earnings(self) -> Iterator[Item]:
        yield from super().earnings()
        yield Item(f"{len(self.sales)} commissions", sum(self.sales) * 3)


class Hourly(Employee):
    pension_percent = 0

    def __init__(self, name: str, rate: int) -> None:
        super().__init__(name, team="yard")
        self.rate = rate
        self._hours = 0

    @property
    def hours(self) -> int:
        return self._hours

    @hours.setter
    def hours(self, value: int) -> None:
        if not 0 <= value <= 220:
            raise ValueError(f"{self.name} cannot have worked {value} hours")
        self._hours = value

    def earnings(self) -> Iterator[Item]:
        yield Item("hours", min(self.hours, 160) * self.rate)
        if self.hours > 160:
            yield Item("overtime", (self.hours - 160) * self.rate * 3 // 2)


def main() -> None:
    driver = Hourly("Tomasz", 1650)
    for week in [44, 41, 400, 45, 43]:
        try:
            driver.hours += week
        except ValueError as error:
            print("timesheet returned:", error)
    staff = [Salaried.per_year("Rekha", 58_000), Seller("Sam", 210_000, 12_400, 8_150, 30_900), driver]
    staff.append(Salaried("Ursula", 265_000, team="yard"))
    cost: defaultdict[str, int] = defaultdict(int)
    for person in staff:
        print(f"#{person.number} {person.name} ({type(person).__name__})")
        items = list(person.payslip())
        for label, cents in [*items, Item("net", sum(item.cents for item in items))]:
            print("  {:.<18}{:>10,.2f}".format(label, cents / 100))
        cost[person.team] += person.gross
    print("cost by team:", dict(cost))


if __name__ == "__main__":
    main()
