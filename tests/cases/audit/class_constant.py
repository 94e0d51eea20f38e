"""A class-level list that is changed through getattr or an Any is taken for a constant."""
from typing import Any

class D:
    XS = [1]
class F:
    YS = [1]
    def reset(self, name: str) -> None:
        getattr(self, name).clear()

def wipe(c: Any) -> None:
    c.XS.clear()

# expect: abort index
# witness: wipe(D); first_x()
def first_x() -> int:
    return D.XS[0]

# expect: abort index
# witness: F().reset("YS"); first_y()
def first_y() -> int:
    return F.YS[0]
