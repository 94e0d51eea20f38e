"""Reading a home-made property runs its function, though the value is not used."""
from typing import Any

class lazy:
    def __init__(self, func: Any) -> None:
        self.func = func
    def __get__(self, obj: Any, owner: Any) -> Any:
        return self.func(obj)

class Box:
    def __init__(self) -> None:
        self.size = 1
    @lazy
    def loaded(self) -> bool:
        self.size = 0
        return True

# expect: abort division-by-zero
# witness: per()
def per() -> int:
    box = Box()
    box.loaded
    return 1 // box.size
