# heapq, itertools, collections, statistics and random: how many items go in, and how many come out.
"""Handing out deliveries to bicycle couriers."""

import heapq
import itertools
import random
import statistics
from collections import defaultdict, deque


# expect: ok
def finishing_time(durations: list[int], couriers: int) -> int:
    free_at = [0] * max(1, couriers)
    for duration in durations:
        heapq.heappush(free_at, heapq.heappop(free_at) + duration)
    return max(free_at)


# expect: abort index
# witness: longest_rides([5], 0)
def longest_rides(durations: list[int], keep: int) -> list[int]:
    longest: list[int] = []
    for duration in durations:
        if len(longest) < keep:
            heapq.heappush(longest, duration)
        else:
            heapq.heapreplace(longest, duration)
    return longest


# expect: ok
def load_per_district(parcels: list[tuple[str, int]]) -> dict[str, float]:
    loads = {}
    for district, group in itertools.groupby(sorted(parcels), key=lambda parcel: parcel[0]):
        weights = [weight for _, weight in group]
        loads[district] = sum(weights) / len(weights)
    return loads


# expect: abort value
# witness: longest_wait([540])
def longest_wait(pickups: list[int]) -> int:
    if not pickups:
        return 0
    return max(later - earlier for earlier, later in itertools.pairwise(pickups))


# expect: ok
def parcels_for(assignments: list[tuple[str, int]], courier: str) -> list[int]:
    by_courier: defaultdict[str, list[int]] = defaultdict(list)
    for name, parcel in assignments:
        by_courier[name].append(parcel)
    return by_courier[courier]


# expect: abort index
# witness: next_on_rota(deque())
def next_on_rota(rota: deque[str]) -> str:
    rota.rotate(-1)
    return rota[-1]


# expect: ok
def arrival_window(minutes: list[int]) -> tuple[float, float]:
    if len(minutes) < 2:
        return 30.0, 15.0
    return statistics.median(minutes), statistics.stdev(minutes)


# expect: abort value
# witness: punctuality([4])
def punctuality(delays: list[int]) -> float:
    return statistics.variance(delays) if delays else 0.0


# expect: ok
def spot_checks(parcels: list[int]) -> list[int]:
    return random.sample(parcels, min(3, len(parcels)))


# expect: abort value
# witness: staggered_start(540, 540)
def staggered_start(earliest: int, latest: int) -> int:
    if latest < earliest:
        return earliest
    return random.randrange(earliest, latest)
