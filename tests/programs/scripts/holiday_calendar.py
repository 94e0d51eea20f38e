"""Works out bank holidays and delivery dates with a small date class of its own."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import islice

Weekday = IntEnum("Weekday", "MON TUE WED THU FRI SAT SUN", start=0)


def month_length(year: int, month: int) -> int:
    if month == 2:
        return 29 if year % 4 == 0 and (year % 100 != 0 or year % 400 == 0) else 28
    return 30 if month in (4, 6, 9, 11) else 31


@dataclass(frozen=True, order=True)
class Date:
    year: int
    month: int
    day: int

    def __post_init__(self) -> None:
        if not 1 <= self.day <= month_length(self.year, self.month):
            raise ValueError(f"no such day: {self!r}")

    @classmethod
    def parse(cls, text: str) -> "Date":
        return cls(*map(int, text.split("-")))

    @property
    def ordinal(self) -> int:
        y = self.year - 1
        before = sum(month_length(self.year, m) for m in range(1, self.month))
        return y * 365 + y // 4 - y // 100 + y // 400 + before + self.day

    @property
    def weekday(self) -> Weekday:
        return Weekday((self.ordinal - 1) % 7)

    def __sub__(self, other: "Date") -> int:
        return self.ordinal - other.ordinal

    def __str__(self) -> str:
        return "%s %04d-%02d-%02d" % (self.weekday.name.title(), self.year, self.month, self.day)

    def onward(self) -> "Iterator[Date]":
        year, month, first = self.year, self.month, self.day
        while True:
            for day in range(first, month_length(year, month) + 1):
                yield Date(year, month, day)
            year, month, first = year + month // 12, month % 12 + 1, 1


@lru_cache(maxsize=8)
def holidays(year: int) -> dict[Date, str]:
    found: dict[Date, str] = {}
    for name, month, day in [("New Year", 1, 1), ("Christmas", 12, 25), ("Boxing Day", 12, 26)]:
        found[next(d for d in Date(year, month, day).onward() if d.weekday < Weekday.SAT and d not in found)] = name
    for name, month, day in [("May Day", 5, 1), ("Spring", 5, 25), ("Summer", 8, 25)]:
        found[next(d for d in Date(year, month, day).onward() if d.weekday is Weekday.MON)] = name
    return found


def working(date: Date) -> bool:
    return date.weekday < Weekday.SAT and date not in holidays(date.year)


def main() -> None:
    for date, name in sorted(holidays(2027).items()):
        print(date, name)
    cells = ["   "] * Date(2027, 12, 1).weekday
    cells += [f"{d.day:2}{' ' if working(d) else '*'}" for d in islice(Date(2027, 12, 1).onward(), 31)]
    print(" ".join(day.name for day in Weekday))
    for start in range(0, len(cells), 7):
        print(" ".join(cells[start : start + 7]).rstrip())
    for text in ("2027-12-22", "2028-02-25", "2027-02-29", "2027-05-28"):
        try:
            ordered = Date.parse(text)
        except ValueError as error:
            print(error)
        else:
            arrives = next(islice(filter(working, ordered.onward()), 6, None))
            print(f"ordered {ordered}, arrives {arrives}, {arrives - ordered} days")
    print(holidays.cache_info())


if __name__ == "__main__":
    main()
