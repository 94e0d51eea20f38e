"""Discrete-event model of an emergency department, with processes written as generators."""

import heapq
import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count

Process = Generator["Request", int, None]


class Urgency(IntEnum):
    CRITICAL = 1
    URGENT = 2
    MINOR = 3


class Clock:
    def __init__(self) -> None:
        self.now = 0
        self.tickets = count()
        self._agenda: list[tuple[int, int, Callable[[], None]]] = []

    def start(self, process: Process) -> None:
        next(process).handle(self, process)

    def wake(self, process: Process, delay: int = 0) -> None:
        def resume() -> None:
            try:
                request = process.send(self.now)
            except StopIteration:
                return
            request.handle(self, process)

        heapq.heappush(self._agenda, (self.now + delay, next(self.tickets), resume))

    def run(self, until: int) -> None:
        while self._agenda and self._agenda[0][0] <= until:
            self.now, _, action = heapq.heappop(self._agenda)
            action()


@dataclass
class Resource:
    name: str
    free: int
    longest_queue: int = 0
    waiting: list[tuple[int, int, Process]] = field(default_factory=list, repr=False)

    def release(self, clock: Clock) -> None:
        if self.waiting:
            clock.wake(heapq.heappop(self.waiting)[-1])
        else:
            self.free += 1


class Request(ABC):
    @abstractmethod
    def handle(self, clock: Clock, process: Process) -> None:
        """Arranges for the process to continue."""


@dataclass
class Delay(Request):
    minutes: int

    def handle(self, clock: Clock, process: Process) -> None:
        clock.wake(process, self.minutes)


@dataclass
class Acquire(Request):
    resource: Resource
    urgency: Urgency

    def handle(self, clock: Clock, process: Process) -> None:
        resource = self.resource
        if resource.free:
            resource.free -= 1
            clock.wake(process)
        else:
            heapq.heappush(resource.waiting, (self.urgency, next(clock.tickets), process))
            resource.longest_queue = max(resource.longest_queue, len(resource.waiting))


class Department:
    def __init__(self, *, doctors: int, scanners: int = 1) -> None:
        self.clock = Clock()
        self.doctors = Resource("doctors", doctors)
        self.scanners = Resource("scanners", scanners)
        self.waits: dict[Urgency, list[int]] = {urgency: [] for urgency in Urgency}

    def use(self, resource: Resource, urgency: Urgency, minutes: int) -> Generator[Request, int, int]:
        asked = self.clock.now
        granted = yield Acquire(resource, urgency)
        yield Delay(minutes)
        resource.release(self.clock)
        return granted - asked

    def patient(self, urgency: Urgency, needs_scan: bool) -> Process:
        waited = yield from self.use(self.doctors, urgency, 50 // urgency)
        if needs_scan:
            waited += yield from self.use(self.scanners, urgency, 20)
            waited += yield from self.use(self.doctors, urgency, 5)
        self.waits[urgency].append(waited)

    def front_door(self, rng: random.Random) -> Process:
        while True:
            yield Delay(1 + int(rng.expovariate(1 / 9)))
            urgency = rng.choices(list(Urgency), weights=[1, 3, 6])[0]
            self.clock.start(self.patient(urgency, needs_scan=rng.random() < 0.3))


def main() -> None:
    for doctors in range(2, 5):
        ward = Department(doctors=doctors)
        door = ward.front_door(random.Random(99))
        ward.clock.start(door)
        ward.clock.run(until=24 * 60)
        door.close()
        ward.clock.run(until=48 * 60)
        print("{} doctors, empty at {:02d}:{:02d}".format(doctors, *divmod(ward.clock.now, 60)))
        for urgency, waits in ward.waits.items():
            mean = sum(waits) / len(waits)
            print(f"  {urgency.name.lower():9}{len(waits):4} seen, wait {mean:6.1f} mean {max(waits):4} worst")
        print(" ", ward.doctors, ward.scanners)


if __name__ == "__main__":
    main()
