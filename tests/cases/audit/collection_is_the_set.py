"""A `Collection` may be the very set that another parameter holds."""
from collections.abc import Collection

# expect: abort division-by-zero
# witness: both = {1}; share(both, both)
def share(pending: set[int], batch: Collection[int]) -> int:
    if len(batch) == 0:
        return 0
    pending.clear()
    return 100 // len(batch)
