"""Whose turn it is to be on call."""
from collections import deque
from collections.abc import Iterable


class Rota:
    def __init__(self, people: Iterable[str]) -> None:
        self._people = deque(people)
        if not self._people:
            raise ValueError("a rota needs somebody on it")

    def join(self, person: str) -> None:
        self._people.append(person)

    # expect: ok
    def hand_over(self) -> None:
        self._people.append(self._people.popleft())

    # expect: ok
    def on_call(self) -> str:
        return self._people[0]


class Standby:
    def __init__(self, people: Iterable[str]) -> None:
        self._people = deque(people)
        if not self._people:
            raise ValueError("a rota needs somebody on it")

    def leave(self, person: str) -> None:
        if person in self._people:
            self._people.remove(person)

    # expect: abort index
    # witness: standby = Standby(["bo"]); standby.leave("bo"); standby.on_call()
    def on_call(self) -> str:
        return self._people[0]


class Shift:
    HOURS = 8

    # expect: ok
    def per_day(self) -> int:
        return 24 // self.HOURS


class LongShift(Shift):
    HOURS = 12


class Cover:
    REST_DAYS = 2

    # expect: abort division-by-zero
    # witness: EmergencyCover().turns_in(30)
    def turns_in(self, days: int) -> int:
        return days // self.REST_DAYS


class EmergencyCover(Cover):
    REST_DAYS = 0
