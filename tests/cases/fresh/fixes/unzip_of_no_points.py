"""The bounding box of a walk, from the fixes that were accurate enough."""
from typing import List, NamedTuple, Optional, Sequence, Tuple

Box = Tuple[int, int, int, int]


class Fix(NamedTuple):
    east: int
    north: int
    error: Optional[int] = None


def _trusted(track: Sequence[Fix], tolerance: int) -> List[Tuple[int, int]]:
    return [(fix.east, fix.north) for fix in track if fix.error is None or fix.error <= tolerance]


# expect: abort value
# witness: bounds([Fix(3, 4, 90)])
def bounds(track: Sequence[Fix], tolerance: int = 25, pad: int = 0) -> Optional[Box]:
    if not track:
        return None
    points = _trusted(track, tolerance)
    easts, norths = zip(*points)
    return min(easts) - pad, min(norths) - pad, max(easts) + pad, max(norths) + pad


# expect: ok
def bounds_fixed(track: Sequence[Fix], tolerance: int = 25, pad: int = 0) -> Optional[Box]:
    points = _trusted(track, tolerance)
    if not points:
        return None
    easts, norths = zip(*points)
    return min(easts) - pad, min(norths) - pad, max(easts) + pad, max(norths) + pad
