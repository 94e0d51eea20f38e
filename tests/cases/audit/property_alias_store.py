"""A second name for a property has its setter."""
class Box:
    def __init__(self) -> None:
        self._size = 1
    @property
    def size(self) -> int:
        return self._size
    @size.setter
    def size(self, value: int) -> None:
        self._size = value
    length = size

# expect: abort division-by-zero
# witness: per(0)
def per(n: int) -> int:
    box = Box()
    box.length = n
    return 1 // box._size
