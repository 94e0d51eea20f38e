"""Counter hashes its items."""
from collections import Counter

# expect: abort type
# witness: f([[1]])
def f(rows: list[list[int]]) -> None:
    Counter(rows)
