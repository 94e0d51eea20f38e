"""`list(x)` calls `__len__` as well as `__iter__`."""
from typing import Iterator

class Steps:
    def __init__(self, step: int) -> None:
        self.step = step
    def __iter__(self) -> Iterator[int]:
        yield self.step
    def __len__(self) -> int:
        return 10 // abs(self.step)

# expect: abort division-by-zero
# witness: items(0)
def items(step: int) -> list[int]:
    return list(Steps(step))
