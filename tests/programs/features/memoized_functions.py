from functools import cache, lru_cache


@cache
def fib(n: int) -> int:
    return n if n < 2 else fib(n - 1) + fib(n - 2)


@lru_cache(maxsize=2)
def load(name: str) -> list[str]:
    print("loading", name)
    return [name]


def edit_distance(a: str, b: str) -> int:
    @lru_cache(maxsize=None)
    def go(i: int, j: int) -> int:
        if i == 0 or j == 0:
            return i + j
        return min(go(i - 1, j) + 1, go(i, j - 1) + 1, go(i - 1, j - 1) + (a[i - 1] != b[j - 1]))

    return go(len(a), len(b))


print(fib(90), fib.cache_info())
fib.cache_clear()
print(fib(10), fib.cache_info().misses)
for key in "abacab":
    load(key)
load("b").append("shared")
print(load("b"), load.cache_info())
print(edit_distance("kitten", "sitting"), edit_distance("flaw", "lawn"))
