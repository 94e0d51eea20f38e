"""Benchmark: two searches over permutations, the queens puzzle and pancake flipping."""

import sys
import time
from itertools import permutations


def timed(func):
    def run(*args, **kwargs):
        start = time.perf_counter()
        try:
            return func(*args, **kwargs)
        finally:
            print("{}{}: {:.4f}s".format(func.__name__, args, time.perf_counter() - start), file=sys.stderr)

    return run


def place(n, placed=()):
    row = len(placed)
    if row == n:
        yield placed
        return
    for col in range(n):
        if all(col != c and abs(col - c) != row - r for r, c in enumerate(placed)):
            yield from place(n, placed + (col,))


@timed
def queens(n, show=False):
    solutions = place(n)
    first = next(solutions, None)
    if first is None:
        return 0
    if show:
        for col in first:
            print(" ".join("Q" if i == col else "." for i in range(n)))
    return 1 + sum(1 for _ in solutions)


@timed
def pancakes(n):
    most = checksum = 0
    worst = None
    sign = 1
    for perm in permutations(range(n)):
        stack = list(perm)
        flips = 0
        top = stack[0]
        while top:
            stack[: top + 1] = stack[top::-1]
            flips += 1
            top = stack[0]
        if flips > most:
            most, worst = flips, perm
        checksum += sign * flips
        sign = -sign
    return most, checksum, worst


if __name__ == "__main__":
    limit = int(sys.argv[1]) if len(sys.argv) > 1 else 8
    for size in range(3, limit + 1):
        print("queens(%d) = %d" % (size, queens(size, show=size == limit)))
    for size in range(5, limit + 1):
        print("pancakes(%d): %d flips, checksum %d, from %s" % (size, *pancakes(size)))
