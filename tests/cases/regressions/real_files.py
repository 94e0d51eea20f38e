"""What real files use beyond the core. Each proof has a twin that fails."""

import bisect
import heapq
import math
import string
from collections import Counter, defaultdict, deque
from functools import cache, lru_cache
from typing import Sequence


# expect: ok
def last_of_tuple(t: tuple[int, ...]) -> int:
    return t[-1] if t else 0


# expect: abort index
# witness: second_of_tuple((0,))
def second_of_tuple(t: tuple[int, ...]) -> int:
    return t[1] if t else 0


# expect: unknown
def tuple_is_no_list(t: tuple[int, ...]) -> None:
    t.append(1)


# expect: unknown
def tuple_is_no_alias(t: tuple[int, ...], xs: list[int]) -> int:
    if not t:
        return 0
    xs.clear()
    return t[0]


# expect: ok
def is_rising(xs: Sequence[int]) -> bool:
    return all(xs[i - 1] <= xs[i] for i in range(1, len(xs)))


# expect: abort index
# witness: xs = [0]; sequence_may_alias(xs, xs)
def sequence_may_alias(xs: Sequence[int], ys: list[int]) -> int:
    if not xs:
        return 0
    ys.clear()
    return xs[0]


# expect: unknown
def sequence_may_be_a_tuple(xs: Sequence[int]) -> None:
    assert isinstance(xs, list)


# expect: ok
def drain(xs: list[int]) -> int:
    queue, total = deque(xs), 0
    while queue:
        total += queue.popleft()
    return total


# expect: abort index
# witness: drain_pairs(deque([0]))
def drain_pairs(queue: deque[int]) -> None:
    while queue:
        queue.popleft()
        queue.pop()


# expect: abort iteration
# witness: turn([0])
def turn(xs: list[int]) -> None:
    queue = deque(xs)
    for _ in queue:
        queue.append(queue.popleft())


# expect: ok
def commonest(text: str) -> int:
    counts = Counter(text)
    return counts.most_common(1)[0][1] + counts["?"] if text else 0


# expect: abort division-by-zero
# witness: share(Counter(), "")
def share(counts: Counter[str], key: str) -> int:
    return 100 // counts[key]


# expect: ok
def grouped(words: list[str]) -> dict[int, list[str]]:
    groups: dict[int, list[str]] = defaultdict(list)
    for word in words:
        groups[len(word)].append(word)
    return groups


# expect: ok
def of_length(words: list[str]) -> list[str]:
    return grouped(words)[3]


# expect: abort iteration
# witness: reading_inserts(defaultdict(int, {0: 0}))
def reading_inserts(totals: defaultdict[int, int]) -> None:
    for key in totals:
        print(totals[key + 1])


# expect: ok
@cache
def stairs(n: int) -> int:
    return 1 if n < 2 else stairs(n - 1) + stairs(n - 2)


# expect: ok
def best_sum(xs: list[int]) -> int:
    @lru_cache(maxsize=None)
    def best(i) -> int:
        return 0 if i >= len(xs) else max(best(i + 1), xs[i] + best(i + 2))

    return best(0)


# expect: unknown
def stale_cache(xs: list[int]) -> int:
    @cache
    def size() -> int:
        return len(xs)

    size()
    xs.append(0)
    return 1 // size()


# expect: unknown
def stale_variable(n: int) -> int:
    @cache
    def read() -> int:
        return n

    read()
    n = 1
    return 1 // read()


# expect: ok
@cache
def shared_result(n: int) -> list[int]:
    return [n]


# expect: ok
def digit(n: int) -> str:
    return string.hexdigits[n % 16] + "%5s" % "a" + "{:.1f}".format(0.5)


# expect: abort value
# witness: whole(math.nan)
def whole(x: float) -> str:
    return "%d" % x


# expect: abort type
# witness: root(-1)
def root(n: int) -> int:
    return int(n**0.5 + 1)


# expect: ok
def guarded_root(n: int) -> int:
    return int(n**0.5 + 1) if n >= 0 else 0


# expect: ok
def angle(x: float) -> float:
    return math.acos(math.cos(x)) if math.isfinite(x) else math.hypot(x, 1)


# expect: abort value
# witness: choose(-1)
def choose(n: int) -> int:
    return math.comb(n, 2)


# expect: ok
def heap_sorted(xs: list[int]) -> list[int]:
    heap = xs[:]
    heapq.heapify(heap)
    return [heapq.heappop(heap) for _ in range(len(xs))]


# expect: abort index
# witness: ceiling([0], 1)
def ceiling(xs: list[int], wanted: int) -> int:
    return xs[bisect.bisect_left(xs, wanted)] if xs else 0


# expect: ok
def loosely_annotated(xs: list[int]) -> list:
    seen: list = []
    least: int = math.inf
    for x in xs:
        least = min(least, x)
        seen.append(x)
    return seen


# expect: abort missing-return
# witness: forgets_its_list(0)
def forgets_its_list(n: int) -> list:
    if n:
        return [n]


# expect: ok
def kind(x: float) -> int:
    return 1 if isinstance(x, float) else 0


# expect: abort division-by-zero
# witness: int_stays_an_int()
def int_stays_an_int() -> int:
    return 1 // kind(2)


# expect: ok
def absorbs(x: float) -> bool:
    return x + 1 == x


# expect: abort assertion
# witness: large_int_stays_exact()
def large_int_stays_exact() -> None:
    assert absorbs(2**60)


# expect: unknown
def large_int_in_floats() -> None:
    xs: list[float] = []
    xs.append(2**60)
    assert xs[0] + 1 == xs[0]
