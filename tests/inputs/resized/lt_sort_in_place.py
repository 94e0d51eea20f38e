class A:
    def __init__(self, v: int) -> None:
        self.v = v

    def __lt__(self, o: "A") -> bool:
        xs.append(o)
        return self.v < o.v


xs: list[A] = [A(i * 7 % 100) for i in range(100)]
xs.sort()
