from typing import Generator


def averager() -> Generator[float, float | None, int]:
    total, count = 0.0, 0
    while True:
        try:
            value = yield total / count if count else 0.0
        except ValueError as err:
            print("reset:", err)
            total, count = 0.0, 0
            continue
        if value is None:
            return count
        total += value
        count += 1


def grep(word: str, found: list[str]) -> Generator[None, str, None]:
    while True:
        if word in (line := (yield)):
            found.append(line)


average = averager()
next(average)
for reading in (10.0, 20.0, 45.0):
    print(average.send(reading))
print(average.throw(ValueError("sensor swapped")), average.send(8.0))
try:
    average.send(None)
except StopIteration as stop:
    print("readings since reset:", stop.value)
matches: list[str] = []
sink = grep("err", matches)
sink.send(None)
for text in ("ok", "error 1", "fine", "stderr"):
    sink.send(text)
sink.close()
print(matches)
