"""__subclasshook__ changes what isinstance says."""
import abc

class C: pass
class H(abc.ABC):
    @classmethod
    def __subclasshook__(cls, other: type) -> bool:
        return True

# expect: ok
def is_h(x: C) -> None:
    assert isinstance(x, H)

# expect: abort division-by-zero
# witness: per(C(), 0)
def per(x: C, n: int) -> int:
    return 1 // n if isinstance(x, H) else 0
