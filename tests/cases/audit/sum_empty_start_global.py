from __future__ import annotations

XS = [1]


def m() -> None:
    sum([], XS).pop()


# expect: abort index
# witness: m(); f()
def f() -> int:
    return XS[0]
