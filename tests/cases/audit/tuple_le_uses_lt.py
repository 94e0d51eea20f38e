from __future__ import annotations


class A:
    def __init__(self, x: int) -> None:
        self.x = x

    def __lt__(self, o: A) -> bool:
        return self.x < o.x


# expect: abort type
# witness: f(1, 2)
def f(a: int, b: int) -> bool:
    return (0, A(a)) <= (0, A(b))
