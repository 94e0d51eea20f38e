# with statements: managers that set and restore, one that swallows by class, suppress around loops, and a lock.
"""The mixing desk of a recording studio."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

DESK_LOCK = threading.Lock()


class Take:
    def __init__(self, title: str) -> None:
        self.title = title
        self.samples: list[int] | None = None

    def __enter__(self) -> "Take":
        self.samples = []
        return self

    def __exit__(self, *details: object) -> None:
        self.samples = None


# expect: ok
def peak_level(title: str, signal: list[int]) -> int:
    with Take(title) as take:
        take.samples.extend(signal)
        return max(take.samples, default=0)


# expect: abort none
# witness: trough_level("demo", [1])
def trough_level(title: str, signal: list[int]) -> int:
    with Take(title) as take:
        take.samples.extend(signal)
    return min(take.samples, default=0)


@contextmanager
def patched_in(faders: dict[str, int], channel: str) -> Iterator[dict[str, int]]:
    faders[channel] = 0
    try:
        yield faders
    finally:
        del faders[channel]


# expect: ok
def try_talkback(faders: dict[str, int], gain: int) -> int:
    with patched_in(faders, "talkback") as desk:
        desk["talkback"] += gain
        return desk["talkback"]


# expect: abort key
# witness: try_guest({}, "click")
def try_guest(faders: dict[str, int], guest: str) -> int:
    with patched_in(faders, "click"), patched_in(faders, guest):
        return faders["click"] + faders[guest]


@contextmanager
def noting_bad_sums(notes: list[str]) -> Iterator[None]:
    try:
        yield
    except ArithmeticError as error:
        notes.append(str(error))


# expect: ok
def beat_millis(tempo: int, notes: list[str]) -> int:
    millis = 500
    with noting_bad_sums(notes):
        millis = 60_000 // tempo
    return millis


# expect: abort missing-return
# witness: bar_millis(0, [])
def bar_millis(tempo: int, notes: list[str]) -> int:
    with noting_bad_sums(notes):
        return 240_000 // tempo


# expect: ok
def undo_steps(history: list[str], steps: int) -> list[str]:
    undone: list[str] = []
    with suppress(IndexError):
        for _ in range(steps):
            undone.append(history.pop())
    return undone


# expect: abort index
# witness: redo_steps([], 1)
def redo_steps(future: list[str], steps: int) -> str:
    if steps < 1:
        return "nothing to redo"
    redone: list[str] = []
    with suppress(IndexError):
        for _ in range(steps):
            redone.append(future.pop())
    return f"redone up to {redone[-1]}"


# expect: ok
def next_cue(cues: list[str]) -> str | None:
    with DESK_LOCK:
        if not cues:
            return None
        return cues.pop(0)


# expect: abort index
# witness: skip_cue(["intro"])
def skip_cue(cues: list[str]) -> str | None:
    with DESK_LOCK:
        if not cues:
            return None
        cues.pop(0)
        return cues[0]
