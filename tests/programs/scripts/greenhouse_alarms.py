"""Watches an endless feed of greenhouse temperatures through a chain of generators."""

import math
import random
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import reduce
from itertools import count, dropwhile, islice, tee


@dataclass(frozen=True)
class Reading:
    minute: int
    celsius: float

    def __format__(self, spec: str) -> str:
        return "%02d:%02d " % divmod(self.minute % 1440, 60) + format(self.celsius, spec or ".1f") + "°C"


Stage = Callable[[Iterable[Reading]], Iterator[Reading]]


def probe(name: str, seed: int) -> Generator[Reading, None, None]:
    rng = random.Random(seed)
    print(f"[{name} on]")
    minute = 0
    try:
        for minute in count(0, 10):
            daily = 21 - 9 * math.cos(2 * math.pi * (minute - 120) / 1440)
            glitch = rng.random() < 0.04
            yield Reading(minute, -127.0 if glitch else daily + rng.uniform(-1.5, 1.5))
    finally:
        print(f"[{name} off at minute {minute}]")


def plausible(readings: Iterable[Reading]) -> Iterator[Reading]:
    return filter(lambda r: -30 < r.celsius < 70, readings)


def smoothed(width: int) -> Stage:
    def stage(readings: Iterable[Reading]) -> Iterator[Reading]:
        window: deque[float] = deque(maxlen=width)
        for reading in readings:
            window.append(reading.celsius)
            if len(window) == width:
                yield replace(reading, celsius=math.fsum(window) / width)

    return stage


def through(source: Iterator[Reading], *stages: Stage) -> Iterator[Reading]:
    return reduce(lambda stream, stage: stage(stream), stages, source)


def thermostat(low: float, high: float) -> Generator[str, float, None]:
    state = "shut"
    while True:
        celsius = yield state
        if celsius > high:
            state = "open"
        elif celsius < low:
            state = "shut"


def first_hot(limit: float) -> Reading:
    for reading in probe("door", 3):
        if reading.celsius > limit:
            return reading
    raise RuntimeError("the feed ended")


def main() -> None:
    print(f"first above 25: {first_hot(25.0):.2f}")

    vents = thermostat(low=22.0, high=27.0)
    state = next(vents)
    with closing(probe("roof", 11)) as feed:
        for reading in through(feed, plausible, smoothed(5)):
            if reading.minute >= 2 * 1440:
                break
            if (wanted := vents.send(reading.celsius)) != state:
                state = wanted
                print(f"day {reading.minute // 1440 + 1} {reading} vents {state}")
    vents.close()

    bench = probe("bench", 29)
    earlier, later = tee(dropwhile(lambda r: r.minute < 360, plausible(bench)))
    next(later)
    jumps = ((a, b) for a, b in zip(earlier, later) if abs(b.celsius - a.celsius) > 2.2)
    for a, b in islice(jumps, 4):
        print(f"jump of {b.celsius - a.celsius:+.1f} from {a} to {b}")
    bench.close()
    print("after closing:", next(bench, None))


if __name__ == "__main__":
    main()
