# Iterators in variables: next inside loops and generators, yield from's result, lazy expressions, send-free pipelines.
"""Reading the cues of a subtitle file."""

from collections.abc import Generator, Iterable, Iterator


# expect: ok
def cues(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    rest = iter(lines)
    for timing in rest:
        try:
            text = next(rest)
        except StopIteration:
            return
        yield timing, text


# expect: abort stop-iteration
# witness: list(captions(["00:01 --> 00:02"]))
def captions(lines: list[str]) -> Iterator[str]:
    rest = iter(lines)
    for line in rest:
        if "-->" in line:
            yield next(rest)


# expect: ok
def title_and_language(lines: list[str]) -> tuple[str, str]:
    if len(lines) < 2:
        return "", "en"
    header = iter(lines)
    return next(header), next(header)


# expect: abort stop-iteration
# witness: first_cue(["WEBVTT"])
def first_cue(lines: list[str]) -> str:
    if not lines:
        return ""
    body = iter(lines)
    if next(body) != "WEBVTT":
        raise ValueError("not a subtitle file")
    return next(body)


def spoken(lines: list[str]) -> Generator[str, None, int]:
    count = 0
    for line in lines:
        if line and not line.startswith("["):
            count += 1
            yield line
    return count


# expect: ok
def speaker_initials(lines: list[str]) -> list[str]:
    return [line[0] for line in spoken(lines)]


# expect: abort division-by-zero
# witness: list(transcript(["[music]"], 60))
def transcript(lines: list[str], seconds: int) -> Iterator[str]:
    if not lines:
        return
    count = yield from spoken(lines)
    yield f"one line every {seconds // count} s"


# expect: ok
def frame_times(frames: list[int], rate: int) -> list[float]:
    times = (frame / rate for frame in frames)
    if rate <= 0:
        return []
    return list(times)


# expect: abort value
# witness: cue_numbers(["one"])
def cue_numbers(fields: list[str]) -> list[int]:
    try:
        numbers = (int(field) for field in fields)
    except ValueError:
        return []
    return sorted(numbers)


# expect: ok
def last_dialogue(lines: list[str]) -> str:
    dialogue = list(spoken(lines))
    if not any(dialogue):
        return ""
    return dialogue[-1]


# expect: abort index
# witness: closing_words(["Goodbye"])
def closing_words(lines: list[str]) -> str:
    dialogue = spoken(lines)
    if not any(dialogue):
        return ""
    return list(dialogue)[-1]
