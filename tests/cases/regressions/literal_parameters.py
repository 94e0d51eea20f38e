# A suggested precondition reads a `Literal` parameter before the body does.

from typing import Literal


# expect: abort division-by-zero
# witness: scale(0, 1)
def scale(step: Literal[0, 1], total: int) -> int:
    return total // step


# expect: abort key
# witness: code("w")
def code(mode: Literal["r", "w"]) -> int:
    return {"r": 1}[mode]
