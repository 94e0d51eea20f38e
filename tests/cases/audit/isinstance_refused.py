"""isinstance refuses a TypedDict and a Protocol that is not runtime_checkable; a Protocol has no instances."""
from typing import Protocol, TypedDict

class Closer(Protocol):
    def close(self) -> None: ...

class Row(TypedDict):
    a: int

# expect: abort type
# witness: is_closer(0)
def is_closer(x: object) -> bool:
    return isinstance(x, Closer)

# expect: abort type
# witness: is_row(0)
def is_row(x: int) -> bool:
    return isinstance(x, Row)

# expect: abort type
# witness: make()
def make() -> object:
    return Closer()
