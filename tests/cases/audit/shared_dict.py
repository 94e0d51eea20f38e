"""Two objects share one __dict__."""
class Borg:
    _state: dict[str, int] = {}
    def __init__(self) -> None:
        self.__dict__ = self._state
        self.n = 1

# expect: abort division-by-zero
# witness: shared()
def shared() -> int:
    x, y = Borg(), Borg()
    y.n = 0
    return 1 // x.n
