"""StopIteration from the function ends a map quietly."""


# expect: ok
def f(xs: list[int]) -> list[int]:
    it = iter(xs)
    return list(map(lambda _: next(it), range(3)))
