# A Protocol, an abstract property, cooperative super() in a diamond, __call__, and reflected and in-place operators.
"""Who is paged, and how often."""

from abc import ABC, abstractmethod
from typing import Protocol


class Rota(Protocol):
    def on_call(self) -> list[str]: ...


# expect: ok
def primary(rota: Rota) -> str:
    people = rota.on_call()
    return people[0] if people else "nobody"


# expect: ok
def alerts_each(rota: Rota, alerts: int) -> int:
    return alerts // max(1, len(rota.on_call()))


class Channel(ABC):
    @property
    @abstractmethod
    def burst(self) -> int: ...

    def quiet_minutes(self) -> int:
        return 10

    # expect: ok
    def bursts(self, alerts: int) -> int:
        return alerts // self.burst

    # expect: abort division-by-zero
    # witness: UrgentLoudPager().per_hour()
    def per_hour(self) -> int:
        return 60 // self.quiet_minutes()


class Pager(Channel):
    @property
    def burst(self) -> int:
        return 3


class UrgentPager(Pager):
    def quiet_minutes(self) -> int:
        return super().quiet_minutes() - 5


class LoudPager(Pager):
    def quiet_minutes(self) -> int:
        return super().quiet_minutes() // 2


class UrgentLoudPager(UrgentPager, LoudPager):
    pass


class LoudUrgentPager(LoudPager, UrgentPager):
    pass


# expect: ok
def night_pages() -> int:
    return 480 // LoudUrgentPager().quiet_minutes()


# expect: abort division-by-zero
# witness: weekend_pages()
def weekend_pages() -> int:
    return 2880 // UrgentLoudPager().quiet_minutes()


class Backoff:
    def __init__(self, minutes: int) -> None:
        self.minutes = minutes

    def __call__(self, attempt: int) -> int:
        return self.minutes * attempt

    def __iadd__(self, minutes: int) -> "Backoff":
        self.minutes += minutes
        return self

    def __rfloordiv__(self, window: int) -> int:
        return window // self.minutes


# expect: ok
def retries_in(window: int, attempt: int) -> int:
    return window // Backoff(5)(abs(attempt) + 1)


# expect: abort division-by-zero
# witness: reminders_in(60, 0)
def reminders_in(window: int, attempt: int) -> int:
    return window // Backoff(5)(abs(attempt))


# expect: ok
def slowed(window: int) -> int:
    delay = shared = Backoff(0)
    delay += 5
    return window // shared


# expect: abort division-by-zero
# witness: hastened(60)
def hastened(window: int) -> int:
    delay = shared = Backoff(5)
    delay += -5
    return window // shared


class Escalation:
    def __init__(self, first: str) -> None:
        self._chain = [first]
        self._acknowledged: list[str] = []

    def then(self, person: str) -> None:
        self._chain.append(person)

    def acknowledge(self, person: str) -> None:
        self._acknowledged.append(person)

    # This one needs a class invariant.
    # expect: ok
    def last_resort(self) -> str:
        return self._chain[-1]

    # expect: abort index
    # witness: Escalation("Ada").responder()
    def responder(self) -> str:
        return self._acknowledged[-1]
