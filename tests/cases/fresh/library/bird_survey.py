# heapq, itertools, collections, statistics and random on inputs that may be too short.
"""Counts from a weekend survey of garden birds."""

import heapq
import itertools
import random
import statistics
from collections import defaultdict, deque


# expect: ok
def largest_flocks(sizes: list[int]) -> list[int]:
    kept: list[int] = []
    for size in sizes:
        heapq.heappush(kept, size)
        if len(kept) > 3:
            heapq.heappop(kept)
    return sorted(kept, reverse=True)


# expect: abort index
# witness: two_smallest_flocks([4])
def two_smallest_flocks(sizes: list[int]) -> int:
    if not sizes:
        return 0
    heap = list(sizes)
    heapq.heapify(heap)
    return heapq.heappop(heap) + heapq.heappop(heap)


# expect: ok
def longest_quiet_spell(minutes: list[int]) -> int:
    if len(minutes) < 2:
        return 0
    return max(later - earlier for earlier, later in itertools.pairwise(sorted(minutes)))


# expect: abort value
# witness: closest_counts([5])
def closest_counts(counts: list[int]) -> int:
    if not counts:
        return 0
    return min(abs(one - other) for one, other in itertools.combinations(counts, 2))


# expect: ok
def typical_count(counts: list[int]) -> str:
    if len(counts) == 0:
        return "no visits"
    return f"usually {statistics.median_low(counts)}, most often {statistics.mode(counts)}"


# expect: abort value
# witness: count_spread([5])
def count_spread(counts: list[int]) -> str:
    if len(counts) == 0:
        return "no visits"
    return f"give or take {statistics.stdev(counts):.1f}"


# expect: ok
def gardens_to_revisit(gardens: list[str]) -> list[str]:
    return random.sample(gardens, min(3, len(gardens)))


# expect: abort value
# witness: prize_winners(["Elm Close"])
def prize_winners(gardens: list[str]) -> list[str]:
    return random.sample(gardens, 3) if gardens else []


# expect: ok
def latest_sighting(sightings: list[tuple[str, int]], species: str, now: int) -> int:
    seen: defaultdict[str, deque[int]] = defaultdict(deque)
    for bird, minute in sightings:
        seen[bird].append(minute)
    times = seen[species]
    return times.pop() if times else now


# expect: abort index
# witness: earliest_sighting([], "wren", 0)
def earliest_sighting(sightings: list[tuple[str, int]], species: str, now: int) -> int:
    seen: defaultdict[str, deque[int]] = defaultdict(deque)
    for bird, minute in sightings:
        seen[bird].append(minute)
    try:
        return seen[species].popleft()
    except KeyError:
        return now
