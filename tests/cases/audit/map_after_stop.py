from __future__ import annotations


class It:
    def __init__(self) -> None:
        self.n = 0

    def __iter__(self) -> It:
        return self

    def __next__(self) -> int:
        self.n += 1
        if self.n % 2 == 0:
            raise StopIteration
        return self.n


# expect: abort assertion
# witness: f()
def f() -> None:
    it = map(abs, It())
    list(it)
    assert not list(it)
