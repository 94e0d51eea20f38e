"""Recorders that are either idle or in the middle of a take."""
from dataclasses import dataclass, field
from typing import Optional


@dataclass
class Take:
    title: str
    samples: list[int] = field(default_factory=list)


class Recorder:
    def __init__(self) -> None:
        self._rolling = False
        self._take: Optional[Take] = None

    def start(self, title: str) -> None:
        self._take = Take(title)
        self._rolling = True

    def discard(self) -> None:
        self._rolling = False
        self._take = None

    # expect: ok
    def feed(self, sample: int) -> None:
        if self._rolling:
            self._take.samples.append(sample)

    # expect: ok
    def status(self) -> str:
        if not self._rolling:
            return "idle"
        assert self._take is not None
        return f"recording {self._take.title}"


class Dictaphone:
    def __init__(self) -> None:
        self._rolling = False
        self._take: Optional[Take] = None

    def start(self, title: str) -> None:
        self._take = Take(title)
        self._rolling = True

    def toggle_pause(self) -> None:
        self._rolling = not self._rolling

    # expect: abort none
    # witness: machine = Dictaphone(); machine.toggle_pause(); machine.feed(3)
    def feed(self, sample: int) -> None:
        if self._rolling:
            self._take.samples.append(sample)

    # expect: abort assertion
    # witness: machine = Dictaphone(); machine.toggle_pause(); machine.status()
    def status(self) -> str:
        if not self._rolling:
            return "idle"
        assert self._take is not None
        return f"recording {self._take.title}"
