"""An annotation without a value does not bind its name."""
import math
import os
from collections.abc import Callable

if os.getpid() < 0:
    doubtful = math.ceil
doubtful: Callable[[float], int]
certain: Callable[[float], int]
certain = math.ceil

# expect: abort unbound
# witness: unset()
def unset() -> int:
    return doubtful(0.5)

# expect: ok
def is_set() -> int:
    return certain(0.5)
