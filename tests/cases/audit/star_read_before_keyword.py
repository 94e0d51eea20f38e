"""A lone `*items` is unpacked after the keywords are evaluated."""
def g(a: int = 0, k: int = 0) -> int:
    return 1 // a

# expect: abort division-by-zero
# witness: f()
def f() -> int:
    items = [1]
    return g(*items, k=items.pop())
