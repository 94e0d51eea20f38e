"""Copies, tuples and frozensets as keys, results that their annotations do not admit, and in-place set methods."""
import copy
import math

# expect: ok
def first_of_copy(xs: list[int]) -> int:
    ys = copy.copy(xs)
    ys.append(1)
    xs.clear()
    return ys[0]

# expect: abort index
# witness: corner([[]])
def corner(grid: list[list[int]]) -> int:
    if not grid:
        return 0
    return copy.deepcopy(grid)[0][0]

# expect: ok
def corner_of_copy() -> int:
    grid = [[1], [2]]
    other = copy.deepcopy(grid)
    grid[0].clear()
    return other[0][0]

# expect: abort index
# witness: corner_of_shared_rows()
def corner_of_shared_rows() -> int:
    other = copy.deepcopy([[1]] * 2)
    other[1].clear()
    return other[0][0]

# expect: abort index
# witness: corner_of_shallow_copy()
def corner_of_shallow_copy() -> int:
    grid = {"a": [1]}
    other = copy.copy(grid)
    grid["a"].clear()
    return other["a"][0]

# expect: ok
def count_paths(paths: list[list[str]]) -> int:
    seen: set[tuple[str, ...]] = set()
    for path in paths:
        seen.add(tuple(path))
    return len(seen)

# expect: abort division-by-zero
# witness: per_distinct([])
def per_distinct(xs: list[int]) -> int:
    seen = {frozenset(xs), frozenset(xs)}
    return 1 // (len(seen) - 1)

# expect: abort key
# witness: cost_of({}, [])
def cost_of(costs: dict[tuple[int, ...], int], route: list[int]) -> int:
    return costs[tuple(route)]

# expect: ok
def halves(n: int) -> tuple[int, int]:
    return n // 2, 0.5

# expect: ok
def names(verbose: bool) -> list[str]:
    if verbose:
        return ["a"], 1
    return ["a"]

# expect: abort attribute
# witness: add_name(True)
def add_name(verbose: bool) -> None:
    names(verbose).append("b")

# expect: ok
def without_one(xs: set[int]) -> int:
    xs.add(1)
    xs.difference_update([2])
    return len(xs)

# expect: abort value
# witness: lowest_left({1})
def lowest_left(taken: set[int]) -> int:
    free = {1}
    free.difference_update(taken)
    return min(free)

# expect: abort key
# witness: cleared()
def cleared() -> int:
    table = {"a": 1}
    dict.clear(table)
    return table["a"]

# expect: ok
def distance(dx: float, dy: float) -> float:
    return math.sqrt(dx**2 + dy**2)

# expect: abort value
# witness: leg(0.0, 1.0)
def leg(long: float, short: float) -> float:
    return math.sqrt(long**2 - short**2)
