import bisect


class A:
    def __init__(self, v: int) -> None:
        self.v = v

    def __lt__(self, o: "A") -> bool:
        xs.clear()
        return self.v < o.v


xs: list[A] = [A(i) for i in range(100)]
print(bisect.bisect_left(xs, A(70)))
