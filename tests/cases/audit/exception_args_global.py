from __future__ import annotations

XS = [1]


def m() -> None:
    try:
        raise ValueError(XS)
    except ValueError as e:
        e.args[0].clear()


# expect: abort index
# witness: m(); f()
def f() -> int:
    return XS[0]
