"""The argument walks the set while it shrinks."""
# expect: abort iteration
# witness: drop_positive({1, 2})
def drop_positive(items: set[int]) -> None:
    items.difference_update(filter(lambda x: x > 0, items))
