from typing import Iterator


class Countdown:
    def __init__(self, start: int) -> None:
        self.current = start

    def __iter__(self) -> "Countdown":
        return self

    def __next__(self) -> int:
        if self.current <= 0:
            raise StopIteration
        self.current -= 1
        return self.current + 1


class Launch:
    def __init__(self, seconds: int) -> None:
        self.seconds = seconds

    def __iter__(self) -> Iterator[int]:
        return Countdown(self.seconds)


timer = Countdown(5)
print(next(timer), 3 in timer, list(timer), list(timer), next(timer, -1))
launch = Launch(3)
print(sum(launch), sorted(launch), dict(zip("abc", launch)))
print([(a, b) for a in launch for b in launch if a > b])
cursor = iter(launch)
while True:
    try:
        print("T minus", next(cursor))
    except StopIteration:
        print("lift-off")
        break
queue = [9, 0, 4, 7]
print(list(iter(queue.pop, 0)), queue)
