class A:
    def __init__(self, v: int) -> None:
        self.v = v

    def __eq__(self, o: "A") -> bool:
        xs.clear()
        ys.clear()
        return self.v == o.v


xs: list[A] = [A(i) for i in range(100)]
ys: list[A] = [A(i) for i in range(100)]
print(xs == ys)
xs.extend([A(i) for i in range(100)])
xs.remove(A(0))
xs.extend([A(i) for i in range(100)])
print(xs.count(A(0)), len(xs))
