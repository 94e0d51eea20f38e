"""Reads a parking time such as `2h 30m`."""
import re
from typing import Union

_PART = re.compile(r"(?P<count>[0-9]{1,4})\s*(?P<unit>[dhmDHM])")
_MINUTES = {"d": 1440, "h": 60, "m": 1}


class NotADuration(ValueError):
    pass


# expect: abort key
# witness: minutes("2H")
def minutes(duration: Union[int, str]) -> int:
    if isinstance(duration, int):
        return duration
    total, seen = 0, False
    for part in _PART.finditer(duration):
        total += int(part["count"]) * _MINUTES[part["unit"]]
        seen = True
    if not seen:
        raise NotADuration(duration)
    return total


# expect: ok
def minutes_fixed(duration: Union[int, str]) -> int:
    if isinstance(duration, int):
        return duration
    total, seen = 0, False
    for part in _PART.finditer(duration):
        total += int(part["count"]) * _MINUTES[part["unit"].lower()]
        seen = True
    if not seen:
        raise NotADuration(duration)
    return total
