# Generators and iterators: next() inside a generator, shared iterators, late evaluation, and a class with __next__.
"""Reading subtitle files one line at a time."""

from collections.abc import Iterator


# expect: ok
def timed_captions(lines: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(lines)
    for timing in rest:
        try:
            text = next(rest)
        except StopIteration:
            return
        yield timing, text


# expect: abort stop-iteration
# witness: list(spoken_captions(["ANNA"]))
def spoken_captions(lines: list[str]) -> Iterator[tuple[str, str]]:
    rest = iter(lines)
    for speaker in rest:
        yield speaker, next(rest)


# expect: ok
def title_and_language(lines: list[str]) -> tuple[str, str]:
    if len(lines) < 2:
        return "", ""
    header = iter(lines)
    return next(header), next(header)


# expect: abort stop-iteration
# witness: first_after_header(["WEBVTT"])
def first_after_header(lines: list[str]) -> str:
    if "WEBVTT" not in lines:
        return ""
    rest = iter(lines)
    for line in rest:
        if line == "WEBVTT":
            break
    return next(rest)


def paragraphs(lines: list[str]) -> Iterator[list[str]]:
    current: list[str] = []
    for line in lines:
        if line:
            current.append(line)
        elif current:
            yield current
            current = []
    if current:
        yield current


def scenes(lines: list[str]) -> Iterator[list[str]]:
    current: list[str] = []
    for line in lines:
        if line != "---":
            current.append(line)
        elif current:
            yield current
            current = []
    yield current


# expect: ok
def cue_labels(lines: list[str]) -> list[str]:
    return [paragraph[0] for paragraph in paragraphs(lines)]


# expect: abort index
# witness: scene_openers(["Hello", "---"])
def scene_openers(lines: list[str]) -> list[str]:
    return [scene[0] for scene in scenes(lines)]


def frame_numbers(cells: list[str]) -> Iterator[int]:
    for cell in cells:
        yield int(cell)


# expect: ok
def total_frames(cells: list[str]) -> int:
    frames = frame_numbers(cells)
    try:
        return sum(frames)
    except ValueError:
        return 0


# expect: abort value
# witness: last_frame(["end"])
def last_frame(cells: list[str]) -> int:
    try:
        frames = frame_numbers(cells)
    except ValueError:
        return 0
    return max(frames, default=0)


class Countdown:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds

    def __iter__(self) -> "Countdown":
        return self

    def __next__(self) -> int:
        if self.seconds <= 0:
            raise StopIteration
        self.seconds -= 1
        return self.seconds


# expect: ok
def fade_in_steps(seconds: int) -> list[int]:
    return [255 // (left + 1) for left in Countdown(seconds)]


# expect: abort division-by-zero
# witness: fade_out_steps(1)
def fade_out_steps(seconds: int) -> list[int]:
    return [255 - 255 // left for left in Countdown(seconds)]
