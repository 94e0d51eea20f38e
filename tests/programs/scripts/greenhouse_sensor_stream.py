"""Cleans up a stream of greenhouse temperatures and raises alarms with hysteresis."""

import math
import random
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import count, dropwhile, islice, tee
from typing import TypeVar

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Reading:
    minute: int
    celsius: float

    @property
    def clock(self) -> str:
        return f"{self.minute // 60 % 24:02}:{self.minute % 60:02}"


Stage = Callable[[Iterable[Reading]], Iterator[Reading]]


class Running:
    """Welford's online mean and variance."""

    def __init__(self) -> None:
        self.n = 0
        self.mean = self._m2 = 0.0
        self.low, self.high = math.inf, -math.inf

    def add(self, x: float) -> None:
        self.n += 1
        delta = x - self.mean
        self.mean += delta / self.n
        self._m2 += delta * (x - self.mean)
        self.low, self.high = min(self.low, x), max(self.high, x)

    def __str__(self) -> str:
        spread = math.sqrt(self._m2 / (self.n - 1))
        return f"n={self.n} {self.mean:.2f}±{spread:.2f} °C, from {self.low:.1f} to {self.high:.1f}"

    def tap(self, readings: Iterable[Reading]) -> Iterator[Reading]:
        for reading in readings:
            self.add(reading.celsius)
            yield reading


def probe(seed: int) -> Generator[Reading, None, None]:
    rng = random.Random(seed)
    print("probe on")
    minute = 0
    try:
        for minute in count(step=10):
            value = 21 - 9 * math.cos(math.tau * (minute - 120) / 1440) + rng.uniform(-0.8, 0.8)
            fault = rng.random()
            yield Reading(minute, math.nan if fault < 0.04 else 85.0 if fault < 0.07 else value)
    finally:
        print(f"probe off after {minute} minutes")


def windows(items: Iterable[T], size: int) -> Iterator[tuple[T, ...]]:
    window: deque[T] = deque(maxlen=size)
    for item in items:
        window.append(item)
        if len(window) == size:
            yield tuple(window)


def drop_missing(readings: Iterable[Reading]) -> Iterator[Reading]:
    return (r for r in readings if not math.isnan(r.celsius))


def median_filter(readings: Iterable[Reading], size: int = 3) -> Iterator[Reading]:
    for window in windows(readings, size):
        yield replace(window[size // 2], celsius=sorted(r.celsius for r in window)[size // 2])


def pipeline(source: Iterable[Reading], *stages: Stage) -> Iterable[Reading]:
    return reduce(lambda stream, stage: stage(stream), stages, source)


def thermostat(on_above: float, off_below: float) -> Callable[[Reading], str | None]:
    venting = False

    def check(reading: Reading) -> str | None:
        nonlocal venting
        wanted = reading.celsius > (off_below if venting else on_above)
        if wanted == venting:
            return None
        venting = wanted
        return "vents open" if venting else "vents shut"

    return check


def main() -> None:
    raw, clean = Running(), Running()
    check = thermostat(on_above=27, off_below=24.5)
    with closing(probe(seed=8)) as source:
        stream = pipeline(source, drop_missing, raw.tap, partial(median_filter, size=5), clean.tap)
        for_alarms, for_chart = tee(islice(dropwhile(lambda r: r.minute < 240, stream), 260))
        for reading in for_alarms:
            if (action := check(reading)) is not None:
                print(f"day {reading.minute // 1440 + 1} {reading.clock} {action} at {reading.celsius:.1f}")
    for reading in islice(for_chart, 0, 140, 14):
        print(reading.clock, "█" * round(reading.celsius - 10))
    print("raw:  ", raw)
    print("clean:", clean)


if __name__ == "__main__":
    main()
