"""StopIteration from the function ends a map quietly."""


# expect: abort index
# witness: f([])
def f(xs: list[int]) -> int:
    its = [iter(xs)]
    try:
        return list(map(lambda i: next(i), its))[0]
    except StopIteration:
        return 0
