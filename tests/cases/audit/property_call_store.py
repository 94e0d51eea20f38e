"""A store to `x = property(get, set)` runs the setter."""
class Box:
    def __init__(self) -> None:
        self._size = 1
    def _get(self) -> int:
        return self._size
    def _set(self, value: int) -> None:
        self._size = value
    size = property(_get, _set)

# expect: abort division-by-zero
# witness: per(0)
def per(n: int) -> int:
    box = Box()
    box.size = n
    return 1 // box._size
