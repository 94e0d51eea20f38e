"""Rooms and what they cost."""

from abc import ABCMeta, abstractmethod
from typing import ClassVar, Protocol, Self


class Room(metaclass=ABCMeta):
    views: ClassVar[tuple[str, ...]] = ("street",)
    perks: ClassVar[tuple[str, ...]] = ("tea",)

    def __init__(self, nightly: int) -> None:
        self.nightly = nightly

    @abstractmethod
    def beds(self) -> int:
        """How many people can sleep here."""

    @staticmethod
    def floor_of(number: int) -> int:
        return number // 100

    @classmethod
    def discounted(cls, nightly: int, percent: int) -> Self:
        return cls(nightly - percent)

    # expect: ok
    def best_view(self) -> str:
        return self.views[0]

    # expect: abort index
    # witness: MeetingRoom(80).best_perk()
    def best_perk(self) -> str:
        return self.perks[0]

    # expect: ok
    @property
    def per_guest(self) -> int:
        return self.nightly // (self.beds() or 1)

    # expect: abort division-by-zero
    # witness: MeetingRoom(80).per_bed
    @property
    def per_bed(self) -> int:
        return self.nightly // self.beds()


class Double(Room):
    def beds(self) -> int:
        return 2


class Suite(Double):
    views = ("sea", "garden")

    def __init__(self, nightly: int) -> None:
        super().__init__(nightly)
        self.butler = "Jeeves"

    def beds(self) -> int:
        return super().beds() + 2


class MeetingRoom(Room):
    perks = ()

    def beds(self) -> int:
        return 0


# expect: ok
def contact(room: Room) -> str:
    return room.butler if isinstance(room, Suite) else "reception"


# expect: abort attribute
# witness: wake_up_caller(Double(90))
def wake_up_caller(room: Room) -> str:
    return room.butler if isinstance(room, Double) else "reception"


# expect: ok
def nights_affordable(budget: int) -> int:
    return budget // Suite.discounted(300, 20).nightly


# expect: abort division-by-zero
# witness: nights_on_voucher(100, 90)
def nights_on_voucher(budget: int, voucher: int) -> int:
    return budget // Double.discounted(90, voucher).nightly


# expect: ok
def lift_share(number: int) -> int:
    return 60 // Room.floor_of(number) if number >= 100 else 0


# expect: abort division-by-zero
# witness: stair_share(5)
def stair_share(number: int) -> int:
    return 60 // Room.floor_of(number) if number >= 1 else 0


class Exchange(Protocol):
    base: str

    def rate(self, currency: str) -> int: ...


# expect: ok
def converted(exchange: Exchange, cents: int, currency: str) -> int:
    if currency == exchange.base:
        return cents
    rate = exchange.rate(currency)
    return cents // rate if rate > 0 else 0


class Occupancy:
    def __init__(self) -> None:
        self._per_room = 0
        self._spare = 0

    @property
    def rooms(self) -> int:
        return self._per_room

    # expect: ok
    @rooms.setter
    def rooms(self, count: int) -> None:
        self._per_room = 120 // count if count else 0

    @property
    def floors(self) -> int:
        return self._spare

    # expect: abort division-by-zero
    # witness: plan = Occupancy(); plan.floors = 0
    @floors.setter
    def floors(self, count: int) -> None:
        self._spare = 120 % count if count >= 0 else 0
