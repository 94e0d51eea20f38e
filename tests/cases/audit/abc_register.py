"""ABC.register changes what isinstance says."""
import abc

class B(abc.ABC): pass
class C: pass
B.register(C)

# expect: ok
def is_b(x: C) -> None:
    assert isinstance(x, B)

# expect: abort division-by-zero
# witness: per(C(), 0)
def per(x: C, n: int) -> int:
    return 1 // n if isinstance(x, B) else 0
