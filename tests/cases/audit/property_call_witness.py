"""The constructor sets `_size` through `property(get, put)`."""
class Box:
    def __init__(self) -> None:
        self.size = 1
    # expect: ok
    def get(self) -> int:
        return self._size
    def put(self, value: int) -> None:
        self._size = value
    size = property(get, put)
