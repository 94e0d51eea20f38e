"""Shows a station's output in the largest unit that fits."""
from typing import Optional

UNITS = ("W", "kW", "MW", "GW")


class Meter:
    def __init__(self, binary: bool = False, blank: str = "n/a") -> None:
        self.step = 1024 if binary else 1000
        self.blank = blank

    # expect: abort index
    # witness: Meter().display(2000000000000)
    def display(self, watts: Optional[int]) -> str:
        if watts is None:
            return self.blank
        sign, amount = ("-" if watts < 0 else ""), abs(watts)
        scale = 0
        while amount >= self.step and scale < len(UNITS):
            amount //= self.step
            scale += 1
        return "%s%d %s" % (sign, amount, UNITS[scale])

    # expect: ok
    def display_fixed(self, watts: Optional[int]) -> str:
        if watts is None:
            return self.blank
        sign, amount = ("-" if watts < 0 else ""), abs(watts)
        scale = 0
        while amount >= self.step and scale < len(UNITS) - 1:
            amount //= self.step
            scale += 1
        return "%s%d %s" % (sign, amount, UNITS[scale])
