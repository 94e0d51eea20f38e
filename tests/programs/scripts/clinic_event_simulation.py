"""Discrete-event model of a walk-in clinic, with processes written as generators."""

import heapq
import random
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import IntEnum
from typing import ClassVar, TypeAlias

Process: TypeAlias = Generator[float, None, None]


class Urgency(IntEnum):
    CRITICAL = 1
    URGENT = 2
    ROUTINE = 3


class WalkedOut(Exception):
    pass


@dataclass(order=True)
class Event:
    time: float
    serial: int
    process: Process = field(compare=False)


class Simulation:
    def __init__(self) -> None:
        self.now = 0.0
        self._serial = 0
        self._agenda: list[Event] = []

    def start(self, process: Process, delay: float = 0.0) -> None:
        self._serial += 1
        heapq.heappush(self._agenda, Event(self.now + delay, self._serial, process))

    def run(self, until: float) -> None:
        while self._agenda and self._agenda[0].time <= until:
            event = heapq.heappop(self._agenda)
            self.now = event.time
            try:
                delay = next(event.process)
            except StopIteration:
                continue
            self.start(event.process, delay)
        for event in self._agenda:
            event.process.close()


class Clinic:
    PATIENCE: ClassVar[dict[Urgency, int]] = {Urgency.CRITICAL: 600, Urgency.URGENT: 120, Urgency.ROUTINE: 45}

    def __init__(self, sim: Simulation, doctors: int) -> None:
        self.sim = sim
        self.free = doctors
        self.queue: list[tuple[Urgency, int]] = []
        self.waits: dict[Urgency, list[int]] = {urgency: [] for urgency in Urgency}
        self.walkouts = self.unfinished = 0

    @contextmanager
    def doctor(self) -> Iterator[None]:
        self.free -= 1
        try:
            yield
        finally:
            self.free += 1

    def wait_turn(self, urgency: Urgency, number: int) -> Generator[float, None, int]:
        ticket = (urgency, number)
        self.queue.append(ticket)
        try:
            for waited in range(self.PATIENCE[urgency]):
                if self.free and min(self.queue) == ticket:
                    return waited
                yield 1.0
            raise WalkedOut(number)
        finally:
            self.queue.remove(ticket)

    def patient(self, number: int, urgency: Urgency, treatment: float) -> Process:
        try:
            waited = yield from self.wait_turn(urgency, number)
            self.waits[urgency].append(waited)
            with self.doctor():
                yield treatment
        except WalkedOut:
            self.walkouts += 1
        except GeneratorExit:
            self.unfinished += 1
            raise

    def front_door(self, rng: random.Random) -> Process:
        number = 0
        while True:
            yield rng.expovariate(1 / 7)
            number += 1
            [urgency] = rng.choices(list(Urgency), weights=[1, 3, 6])
            self.sim.start(self.patient(number, urgency, rng.uniform(25, 60) / urgency))


def main() -> None:
    for doctors in (2, 3, 4):
        sim = Simulation()
        clinic = Clinic(sim, doctors)
        sim.start(clinic.front_door(random.Random(2020)))
        sim.run(until=12 * 60)
        print(f"{doctors} doctors: {clinic.walkouts} walked out, {clinic.unfinished} still here at closing")
        assert clinic.free == doctors and not clinic.queue
        for urgency, waits in clinic.waits.items():
            if waits:
                print(
                    "  {:<9}{:3d} seen, mean wait {:5.1f}, longest {:3d}".format(
                        urgency.name.title(), len(waits), sum(waits) / len(waits), max(waits)
                    )
                )


if __name__ == "__main__":
    main()
