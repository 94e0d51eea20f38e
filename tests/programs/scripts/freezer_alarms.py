"""Watches endless simulated freezer readings through a pipeline of generators."""

import random
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import count, dropwhile, islice, tee
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Reading(NamedTuple):
    minute: int
    celsius: float


def probe(name: str, seed: int, fails_at: int) -> Generator[Reading, None, None]:
    rng = random.Random(seed)
    level = -18.0
    minute = 0
    print(f"[{name} connected]")
    try:
        for minute in count():
            level += 0.35 if minute >= fails_at else (-18 - level) / 4
            glitch = 40.0 if rng.random() < 0.04 else 0.0
            yield Reading(minute, round(level + rng.uniform(-0.6, 0.6) + glitch, 1))
    finally:
        print(f"[{name} released at minute {minute}]")


def windows(items: Iterable[T], size: int) -> Iterator[list[T]]:
    recent: deque[T] = deque(maxlen=size)
    for item in items:
        recent.append(item)
        if len(recent) == size:
            yield list(recent)


def despike(readings: Iterable[Reading]) -> Iterator[Reading]:
    for window in windows(readings, 5):
        yield window[2]._replace(celsius=sorted(r.celsius for r in window)[2])


def smoother(weight: float) -> Generator[float, float, None]:
    average = yield 0.0
    while True:
        value = yield average
        average += weight * (value - average)


def first_alarm(readings: Iterable[Reading], limit: float) -> Reading | None:
    for reading in readings:
        if reading.celsius > limit:
            return reading
    return None


def main() -> None:
    print("raw alarm:", first_alarm(probe("aisle 1", 4, 90), -12))
    with closing(probe("aisle 1", 4, 90)) as source:
        print("filtered alarm:", first_alarm(despike(source), -12))
    with closing(probe("aisle 2", 9, 500)) as source:
        print("first two hours:", first_alarm(islice(despike(source), 120), -12))

    source = probe("store room", 21, 15)
    now, later = tee(dropwhile(lambda r: r.celsius < -16, despike(source)))
    next(later)
    trend = smoother(0.3)
    next(trend)
    for a, b in islice(zip(now, later), 8):
        print(f"{b.minute:4d} {b.celsius:6.1f} trend {trend.send(b.celsius - a.celsius):+.3f}")
    source.close()
    print("after closing:", next(source, "nothing"))


if __name__ == "__main__":
    main()
