"""An OrderedDict does not notice a change at its last item."""
from collections import OrderedDict

# expect: abort iteration
# witness: f({"a": 0, "b": 0})
def f(d: dict[str, int]) -> None:
    o = OrderedDict(d)
    for k in o:
        del o[k]
