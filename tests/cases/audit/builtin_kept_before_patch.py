"""Top-level code keeps a builtin whose name is bound only later, or only under a condition."""
import os

KEPT = (max,)
if os.getpid() < 0:
    min = lambda *rest: 4
copied = min
copied = copied

def patch() -> None:
    import builtin_kept_before_patch as own
    own.max = lambda *rest: 4

# expect: abort value
# witness: largest()
def largest() -> int:
    return KEPT[0]([])

# expect: abort value
# witness: smallest()
def smallest() -> int:
    return copied([])
