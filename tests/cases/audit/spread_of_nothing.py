"""An empty spread leaves out a required argument."""


# expect: abort type
# witness: f([])
def f(sets: list[set[int]]) -> None:
    set.intersection(*sets)
