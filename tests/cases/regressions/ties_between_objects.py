"""Tuples are ordered by their first items that differ, which may have no order."""
import heapq


class Job:
    pass


# expect: abort type
# witness: queue(1, 1)
def queue(first: int, second: int) -> None:
    jobs = [(first, Job())]
    heapq.heappush(jobs, (second, Job()))


# expect: abort type
# witness: best(2)
def best(score: int) -> Job:
    return max([(score, Job()), (2, Job())])[1]


# expect: abort type
# witness: ranked(2)
def ranked(score: int) -> int:
    return len(sorted([(score, {"a": 1}), (2, {"a": 2})]))


# expect: ok
def is_earlier(first: int, second: int) -> bool:
    return (first, 0, Job()) < (second, 1, Job())
