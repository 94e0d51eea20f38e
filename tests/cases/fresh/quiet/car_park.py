"""Who is parked where."""


class CarPark:
    def __init__(self) -> None:
        self._bay_of: dict[str, int] = {}
        self._arrived: dict[str, int] = {}

    def enter(self, plate: str, bay: int, minute: int) -> None:
        self._bay_of[plate] = bay
        self._arrived[plate] = minute

    # expect: ok
    def leave(self, plate: str, minute: int) -> int:
        if plate not in self._bay_of:
            return 0
        del self._bay_of[plate]
        return minute - self._arrived.pop(plate)

    # expect: ok
    def overstayers(self, minute: int) -> list[int]:
        return [bay for plate, bay in self._bay_of.items() if minute - self._arrived[plate] > 120]


class CoachPark:
    def __init__(self) -> None:
        self._bay_of: dict[str, int] = {}
        self._arrived: dict[str, int] = {}

    def enter(self, plate: str, bay: int, minute: int) -> None:
        self._bay_of[plate] = bay
        self._arrived[plate] = minute

    def new_day(self) -> None:
        self._arrived.clear()

    # expect: abort key
    # witness: park = CoachPark(); park.enter("K1", 3, 10); park.new_day(); park.leave("K1", 20)
    def leave(self, plate: str, minute: int) -> int:
        if plate not in self._bay_of:
            return 0
        del self._bay_of[plate]
        return minute - self._arrived.pop(plate)

    # expect: abort key
    # witness: park = CoachPark(); park.enter("K1", 3, 10); park.new_day(); park.overstayers(20)
    def overstayers(self, minute: int) -> list[int]:
        return [bay for plate, bay in self._bay_of.items() if minute - self._arrived[plate] > 120]

    # expect: ok
    def occupied_since(self) -> list[tuple[int, int]]:
        return [(self._bay_of[plate], since) for plate, since in self._arrived.items()]
