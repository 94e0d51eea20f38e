# What comes from outside: sensors, the environment, files, parsed JSON and callbacks.
"""A weather station that logs its sensors and fetches forecasts."""

import json
import logging
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Protocol


class Sensor(Protocol):
    def read(self) -> float | None: ...

    def burst(self, count: int) -> list[float]: ...


# expect: ok
def smoothed(sensor: Sensor) -> float | None:
    samples = sensor.burst(8)
    if not samples:
        return None
    time.sleep(0.001)
    logging.debug("%d samples at %f", len(samples), time.monotonic())
    return sum(samples) / len(samples)


# expect: lead
def gust(sensor: Sensor) -> float:
    return max(sensor.burst(8))


# expect: lead
def fahrenheit(sensor: Sensor) -> float:
    celsius = sensor.read()
    if celsius is None:
        time.sleep(0.001)
        celsius = sensor.read()
    return celsius * 1.8 + 32


# expect: ok
def station_name() -> str:
    if "STATION_NAME" in os.environ:
        return os.environ["STATION_NAME"]
    return os.environ.get("HOSTNAME", "station").split(".")[0]


# expect: lead
def station_position() -> tuple[str, str]:
    latitude, longitude = os.environ.get("STATION_POSITION", "0,0").split(",")
    return latitude, longitude


# expect: ok
def calibration(path: Path) -> dict[str, str]:
    settings = {}
    for line in path.read_text(errors="replace").splitlines():
        if "=" in line:
            name, value = line.split("=", 1)
            settings[name.strip()] = value.strip()
    return settings


# expect: lead
def rainfall_total(path: str) -> float:
    with open(path, errors="replace") as log:
        return sum(float(line) for line in log if line.strip())


# expect: ok
def outlook(fetch: Callable[[str], str]) -> str:
    try:
        days = json.loads(fetch("/outlook"))
    except ValueError:
        return "no forecast"
    if not isinstance(days, list) or len(days) < 2:
        return "no forecast"
    return f"{days[0]}, then {days[1]}"


# expect: lead
def tomorrow(fetch: Callable[[str], str]) -> str:
    try:
        days = json.loads(fetch("/outlook"))
    except ValueError:
        return "no forecast"
    if not isinstance(days, list) or not days:
        return "no forecast"
    return str(days[1])


# expect: abort value
# witness: pushed_warning("storm")
def pushed_warning(message: str) -> object:
    if not message.strip():
        return None
    return json.loads(message)
