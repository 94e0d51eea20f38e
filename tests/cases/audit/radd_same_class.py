from __future__ import annotations


class R:
    def __radd__(self, o: object) -> int:
        return 1


# expect: abort type
# witness: f()
def f() -> int:
    return R() + R()
