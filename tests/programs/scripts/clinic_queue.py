"""Simulates a walk-in clinic's morning with two, three and four nurses."""

import heapq
import random
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import count, takewhile
from typing import NamedTuple


class Urgency(IntEnum):
    URGENT = 0
    SOON = 1
    ROUTINE = 2


class Patient(NamedTuple):
    ticket: int
    arrived: float
    needs: float
    urgency: Urgency


@dataclass(order=True)
class Nurse:
    free_at: float
    name: str
    seen: list[int] = field(default_factory=list, compare=False)


def arrivals(rng: random.Random) -> Iterator[Patient]:
    clock = 0.0
    for ticket in count(1):
        clock += rng.uniform(0.5, 8.0)
        urgency = rng.choices(list(Urgency), weights=[1, 3, 6])[0]
        yield Patient(ticket, clock, max(2.0, rng.gauss(12.0, 4.0)), urgency)


def simulate(names: list[str], closing: float) -> None:
    door = takewhile(lambda p: p.arrived < closing, arrivals(random.Random(404)))
    rooms: dict[Urgency, deque[Patient]] = {level: deque() for level in Urgency}
    waits: defaultdict[Urgency, list[float]] = defaultdict(list)
    nurses = [Nurse(0.0, name) for name in names]
    heapq.heapify(nurses)
    coming = next(door, None)
    now = 0.0
    while coming is not None or any(rooms.values()):
        nurse = heapq.heappop(nurses)
        now = max(now, nurse.free_at)
        if coming is not None and not any(rooms.values()):
            now = max(now, coming.arrived)
        while coming is not None and coming.arrived <= now:
            rooms[coming.urgency].append(coming)
            coming = next(door, None)
        patient = next(room for room in rooms.values() if room).popleft()
        waits[patient.urgency].append(now - patient.arrived)
        nurse.free_at = now + patient.needs
        nurse.seen.append(patient.ticket)
        heapq.heappush(nurses, nurse)
    print("{} nurses, last patient leaves at minute {:.0f}".format(len(names), max(nurses).free_at))
    for level in sorted(waits):
        minutes = waits[level]
        print(
            "  {name:<8}{n:3d} seen, mean wait {mean:5.1f}, worst {worst:5.1f}".format(
                name=level.name.title(), n=len(minutes), mean=sum(minutes) / len(minutes), worst=max(minutes)
            )
        )
    for nurse in sorted(nurses, key=lambda n: n.name):
        print(f"  {nurse.name} began with tickets {nurse.seen[:5]}")


def main() -> None:
    staff = ["Imani", "Jonas", "Keiko", "Luis"]
    for size in range(2, len(staff) + 1):
        simulate(staff[:size], closing=240.0)


if __name__ == "__main__":
    main()
