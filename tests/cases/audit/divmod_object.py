from __future__ import annotations


class R:
    def __floordiv__(self, o: int) -> int:
        return 1

    def __mod__(self, o: int) -> int:
        return 2


# expect: abort type
# witness: f()
def f() -> tuple[int, int]:
    return divmod(R(), 1)
