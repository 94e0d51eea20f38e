"""Polls unreliable greenhouse thermometers, retrying until one of them is lost for good."""

import random
import sys
import time
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, Self, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class SensorError(Exception):
    pass


class Timeout(SensorError):
    pass


class GaveUp(SensorError):
    pass


def retry(times: int) -> Callable[[Callable[P, R]], Callable[P, R]]:
    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        @wraps(function)
        def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
            attempt = 1
            while True:
                try:
                    return function(*args, **kwargs)
                except Timeout as error:
                    if attempt == times:
                        raise GaveUp(f"{function.__name__} failed {times} times") from error
                    print(f"  attempt {attempt}: {error}")
                    attempt += 1
                    time.sleep(0.001)

        return wrapper

    return decorate


class Session:
    def __init__(self, name: str) -> None:
        self.name = name

    def __enter__(self) -> Self:
        self.opened = time.monotonic()
        print("connecting to", self.name)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: object) -> None:
        print(f"{self.name}: open for {time.monotonic() - self.opened:.4f} s", file=sys.stderr)
        print("closed cleanly" if kind is None else f"closed after {kind.__name__}: {error}")


@retry(times=5)
def read_celsius(sensor: str, *, loss: float, typical: float = 21.0) -> float:
    if random.random() < loss:
        raise Timeout(f"{sensor} did not answer")
    return random.gauss(typical, 1.5)


def smoother(weight: float) -> Callable[[float], float]:
    level: float | None = None

    def update(reading: float) -> float:
        nonlocal level
        level = reading if level is None else level + weight * (reading - level)
        return level

    return update


def main() -> None:
    random.seed(61)
    sensors: dict[str, dict[str, float]] = {
        "orchids": {"loss": 0.1, "typical": 26.0},
        "seedlings": {"loss": 0.4},
        "cold frame": {"loss": 1.0, "typical": 8.0},
    }
    for name, options in sensors.items():
        smooth = smoother(0.3)
        with Session(name) as session:
            for _ in range(5):
                reading = read_celsius(session.name, **options)
                print(f"  {reading:5.1f} °C, trend {smooth(reading):5.2f}")
    print("all sensors read")


if __name__ == "__main__":
    main()
