"""Directions and wind strengths for a sailing log."""
from typing import Final

POINTS: Final = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
DEGREES_PER_POINT = 360 // len(POINTS)
FORCE_LIMITS = [1, 4, 7, 11, 17]
FORCE_NAMES = ["calm", "light air", "light breeze", "gentle breeze", "moderate breeze"]
HOME_PORTS = ["Oban"]


# expect: ok
def point_of(bearing: int) -> str:
    return POINTS[bearing % 360 // DEGREES_PER_POINT]


# expect: abort index
# witness: nearest_point(350)
def nearest_point(bearing: int) -> str:
    return POINTS[(bearing % 360 + DEGREES_PER_POINT // 2) // DEGREES_PER_POINT]


# expect: ok
def force_name(knots: int) -> str:
    for force, limit in enumerate(FORCE_LIMITS):
        if knots < limit:
            return FORCE_NAMES[force]
    return FORCE_NAMES[-1]


# expect: abort index
# witness: next_force_name(12)
def next_force_name(knots: int) -> str:
    for force, limit in enumerate(FORCE_LIMITS):
        if knots < limit:
            return FORCE_NAMES[force + 1]
    return FORCE_NAMES[-1]


def set_home_ports(ports: list[str]) -> None:
    global HOME_PORTS
    HOME_PORTS = sorted(ports)


# expect: abort index
# witness: set_home_ports([]); log_heading()
def log_heading() -> str:
    return f"Out of {HOME_PORTS[0]}, heading {POINTS[0]}"
