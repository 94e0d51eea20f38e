"""Quotes a few parcels with three carriers and picks the cheapest for each."""

import math
from abc import ABC, abstractmethod
from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum


class Zone(Enum):
    LOCAL = 1
    NATIONAL = 2
    OVERSEAS = 5


class Refused(Exception):
    pass


@dataclass(frozen=True)
class Parcel:
    label: str
    grams: int
    sides: tuple[int, int, int]
    zone: Zone = Zone.LOCAL

    @classmethod
    def parse(cls, text: str) -> "Parcel":
        label, grams, size, zone = text.split()
        length, width, height = (int(side) for side in size.split("x"))
        return cls(label, int(grams), (length, width, height), Zone[zone.upper()])

    @property
    def billed_kilos(self) -> int:
        return math.ceil(max(self.grams / 1000, math.prod(self.sides) / 5000))


class Carrier(ABC):
    max_grams = 30_000
    quotes_given = 0

    @abstractmethod
    def base_price(self, parcel: Parcel) -> int: ...

    @staticmethod
    def round_up(cents: int) -> int:
        return -(-cents // 5) * 5

    def quote(self, parcel: Parcel) -> int:
        if parcel.grams > self.max_grams:
            raise Refused(f"{parcel.grams - self.max_grams} g too heavy")
        Carrier.quotes_given += 1
        return self.round_up(self.base_price(parcel))

    def __str__(self) -> str:
        return type(self).__name__.lower()


class Post(Carrier):
    max_grams = 10_000
    bands = (250, 1000, 2000, 10_000)
    prices = (189, 342, 517, 1096)

    def base_price(self, parcel: Parcel) -> int:
        return self.prices[bisect_left(self.bands, parcel.grams)] * parcel.zone.value


class Van(Carrier):
    def __init__(self, per_kilo: int) -> None:
        self.per_kilo = per_kilo

    def base_price(self, parcel: Parcel) -> int:
        return 450 + self.per_kilo * parcel.billed_kilos * parcel.zone.value


class Bicycle(Van):
    max_grams = 5000

    def __init__(self) -> None:
        super().__init__(per_kilo=12)

    def base_price(self, parcel: Parcel) -> int:
        if parcel.zone is not Zone.LOCAL:
            raise Refused(f"does not go {parcel.zone.name.lower()}")
        return super().base_price(parcel) - 150


def main() -> None:
    carriers: list[Carrier] = [Post(), Van(63), Bicycle()]
    orders = [
        "novel 420 22x15x4 local",
        "pillow 900 60x40x25 national",
        "anvil 34000 30x15x20 local",
        "teapot 2300 25x25x20 overseas",
    ]
    for parcel in map(Parcel.parse, orders):
        print(f"{parcel.label} ({parcel.zone}, billed as {parcel.billed_kilos} kg)")
        offers: list[tuple[int, str]] = []
        for carrier in carriers:
            try:
                cents = carrier.quote(parcel)
            except Refused as reason:
                print(f"  {carrier!s:<8} {reason}")
            else:
                print(f"  {carrier!s:<8} {cents / 100:6.2f}")
                offers.append((cents, str(carrier)))
        print("  best:", min(offers)[1] if offers else "collect in person")
    print(Carrier.quotes_given, "parcels priced")


if __name__ == "__main__":
    main()
