from __future__ import annotations
from collections import Counter

PORTS = [80]


def load(s: str) -> None:
    try:
        c = Counter(a=1)
        int(s)
    except ValueError:
        PORTS.clear()


# expect: abort index
# witness: load("x"); f()
def f() -> int:
    return PORTS[0]
