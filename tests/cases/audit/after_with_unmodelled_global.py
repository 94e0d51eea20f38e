from __future__ import annotations
from collections import Counter

PORTS = [80]


def m() -> None:
    with open("/dev/null") as h:
        c = Counter(a=1)
    PORTS.clear()


# expect: abort index
# witness: m(); f()
def f() -> int:
    return PORTS[0]
