"""Stopwatches that keep the best and the worst lap."""
from typing import Optional


class LapTimer:
    def __init__(self) -> None:
        self._best: Optional[int] = None
        self._worst: Optional[int] = None
        self._laps = 0
        self._total = 0

    # expect: ok
    def lap(self, seconds: int) -> None:
        if self._best is None:
            self._best = self._worst = seconds
        else:
            self._best = min(self._best, seconds)
            self._worst = max(self._worst, seconds)
        self._laps += 1
        self._total += seconds

    # expect: ok
    def spread(self) -> int:
        if self._laps == 0:
            return 0
        return self._worst - self._best

    # expect: ok
    def average(self) -> int:
        return 0 if self._best is None else self._total // self._laps


class SplitTimer:
    def __init__(self) -> None:
        self._best: Optional[int] = None
        self._splits = 0
        self._total = 0

    def split(self, seconds: int) -> None:
        if self._best is None or seconds < self._best:
            self._best = seconds
        self._splits += 1
        self._total += seconds

    def restart(self) -> None:
        self._splits = 0
        self._total = 0

    def forget_record(self) -> None:
        self._best = None

    # expect: abort none
    # witness: timer = SplitTimer(); timer.split(9); timer.forget_record(); timer.time_lost()
    def time_lost(self) -> int:
        if self._splits == 0:
            return 0
        return self._total - self._best * self._splits

    # expect: abort division-by-zero
    # witness: timer = SplitTimer(); timer.split(9); timer.restart(); timer.average()
    def average(self) -> int:
        return 0 if self._best is None else self._total // self._splits
