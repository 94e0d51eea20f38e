"""`cached_property` needs a `__dict__`."""
from functools import cached_property

class Box:
    __slots__ = ()
    @cached_property
    def size(self) -> int:
        return 1

# expect: abort type
# witness: size()
def size() -> int:
    return Box().size
