"""Counts telephone calls by how long they last."""


class Histogram:
    def __init__(self, buckets: int, width: int) -> None:
        if buckets < 1 or width < 1:
            raise ValueError("buckets and width must be positive")
        self._buckets = buckets
        self._width = width
        self._counts = [0 for _ in range(buckets)]

    def extend(self) -> None:
        self._buckets += 1
        self._counts.append(0)

    # expect: ok
    def add(self, seconds: int) -> None:
        bucket = min(abs(seconds) // self._width, self._buckets - 1)
        self._counts[bucket] += 1

    # expect: ok
    def tallest(self) -> int:
        return max(self._counts)


class HoldHistogram:
    def __init__(self, buckets: int, width: int) -> None:
        if buckets < 1 or width < 1:
            raise ValueError("buckets and width must be positive")
        self._buckets = buckets
        self._width = width
        self._counts = [0 for _ in range(buckets)]

    def reset(self) -> None:
        self._counts.clear()

    # expect: abort index
    # witness: holds = HoldHistogram(2, 30); holds.reset(); holds.add(5)
    def add(self, seconds: int) -> None:
        bucket = min(abs(seconds) // self._width, self._buckets - 1)
        self._counts[bucket] += 1

    # expect: abort value
    # witness: holds = HoldHistogram(2, 30); holds.reset(); holds.tallest()
    def tallest(self) -> int:
        return max(self._counts)

    # expect: ok
    def floor_of(self, seconds: int) -> int:
        return seconds - seconds % self._width
