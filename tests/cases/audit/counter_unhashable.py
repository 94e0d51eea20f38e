"""Counter of dataclass objects panics."""
from collections import Counter
from dataclasses import dataclass

@dataclass
class P:
    x: int

# expect: abort type
# witness: f([P(0)])
def f(ps: list[P]) -> int:
    return len(Counter(ps))
