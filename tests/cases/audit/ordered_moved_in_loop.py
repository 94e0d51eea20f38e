"""An OrderedDict that is reordered in a loop over it raises, though its size stays the same."""
from collections import OrderedDict

# expect: abort iteration
# witness: touch_all([1, 2])
def touch_all(keys: list[int]) -> None:
    table = OrderedDict((key, key) for key in keys)
    for key in table:
        table.move_to_end(key)

# expect: ok
def caught() -> None:
    table = OrderedDict(a=1, b=2)
    try:
        for key in table:
            table.move_to_end(key)
    except RuntimeError:
        return
    assert False
