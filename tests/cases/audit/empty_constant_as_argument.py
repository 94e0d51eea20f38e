"""An empty constant fits a parameter of any item type."""
import collections
from typing import Final

COUNTS: Final = collections.defaultdict(int)

# expect: abort index
# witness: read(COUNTS)
def read(given: collections.defaultdict[str, int]) -> int:
    given["a"]
    return [1][len(COUNTS)]
