"""Measures hit rates of cache eviction policies on a few synthetic access patterns."""

import abc
import collections
import itertools
import random
import typing as t

K = t.TypeVar("K", bound=t.Hashable)
V = t.TypeVar("V")


class Cache(abc.ABC, t.Generic[K, V]):
    label: t.ClassVar[str] = "?"

    def __init__(self, capacity: int, load: t.Callable[[K], V]) -> None:
        if capacity < 1:
            raise ValueError("capacity must be at least 1, not %d" % capacity)
        self.capacity = capacity
        self._load = load
        self._items: collections.OrderedDict[K, V] = collections.OrderedDict()
        self.hits = self.misses = 0

    def __getitem__(self, key: K) -> V:
        try:
            value = self._items[key]
        except KeyError:
            self.misses += 1
            value = self._load(key)
            if len(self._items) >= self.capacity:
                del self._items[self.victim()]
            self._items[key] = value
        else:
            self.hits += 1
        self.touched(key)
        return value

    def __repr__(self) -> str:
        return "{}({})".format(self.label, ", ".join(map(repr, self._items)))

    @property
    def hit_rate(self) -> float:
        return self.hits / ((self.hits + self.misses) or 1)

    def touched(self, key: K) -> None:
        pass

    @abc.abstractmethod
    def victim(self) -> K:
        raise NotImplementedError


class Fifo(Cache[K, V]):
    label = "FIFO"

    def victim(self) -> K:
        return next(iter(self._items))


class Lru(Fifo[K, V]):
    label = "LRU"

    def touched(self, key: K) -> None:
        self._items.move_to_end(key)


class Lfu(Cache[K, V]):
    label = "LFU"

    def __init__(self, *args: t.Any, halve_every: int = 200, **kwargs: t.Any) -> None:
        super().__init__(*args, **kwargs)
        self.halve_every = halve_every
        self.uses: t.Counter[K] = collections.Counter()

    def touched(self, key: K) -> None:
        self.uses[key] += 1
        if (self.hits + self.misses) % self.halve_every == 0:
            self.uses = collections.Counter({k: n // 2 for k, n in self.uses.items() if n > 1})

    def victim(self) -> K:
        return min(self._items, key=lambda key: self.uses[key])


class SecondChance(Fifo[K, V]):
    label = "CLOCK"

    def __init__(self, capacity: int, load: t.Callable[[K], V]) -> None:
        super().__init__(capacity, load)
        self.referenced: t.Set[K] = set()

    def touched(self, key: K) -> None:
        self.referenced.add(key)

    def victim(self) -> K:
        while (key := super().victim()) in self.referenced:
            self.referenced.discard(key)
            self._items.move_to_end(key)
        return key


def popular(pages: int) -> t.Iterator[int]:
    cumulative = list(itertools.accumulate(1 / rank for rank in range(1, pages + 1)))
    while True:
        yield from random.choices(range(pages), cum_weights=cumulative, k=50)


def drifting(spread: int) -> t.Iterator[int]:
    return (step // 20 + random.randint(0, spread) for step in itertools.count())


def interleave(*sources: t.Iterable[int]) -> t.Iterator[int]:
    return itertools.chain.from_iterable(zip(*sources))


def main() -> None:
    random.seed(404)
    policies = (Fifo, Lru, Lfu, SecondChance)
    workloads: t.Dict[str, t.Iterator[int]] = {
        "popular": popular(120),
        "drifting": drifting(20),
        "loop": itertools.cycle(range(18)),
        "hot + scan": interleave(popular(20), itertools.count(1000)),
    }
    row = "{:<12}" + "{:>8}" * len(policies)
    print(row.format("", *(policy.label for policy in policies)))
    for name, workload in workloads.items():
        trace = list(itertools.islice(workload, 1200))
        caches: t.List[Cache[int, str]] = [policy(16, hex) for policy in policies]
        for page, cache in itertools.product(trace, caches):
            assert int(cache[page], 16) == page
        print(row.format(name, *("%.1f%%" % (100 * cache.hit_rate) for cache in caches)))

    for capacity in (3, 4, 0):
        try:
            letters: Cache[str, int] = Fifo(capacity, load=ord)
        except ValueError as error:
            print("error:", error)
            break
        total = sum(letters[letter] for letter in "abcdabeabcde")
        print(f"Belady's anomaly: {letters.misses} misses ending in {letters!r}, checksum {total}")


if __name__ == "__main__":
    main()
