class Vec:
    def __init__(self, x: float, y: float) -> None:
        self.x, self.y = x, y

    def __add__(self, other: "Vec") -> "Vec":
        return Vec(self.x + other.x, self.y + other.y)

    def __sub__(self, other: "Vec") -> "Vec":
        return self + -other

    def __neg__(self) -> "Vec":
        return Vec(-self.x, -self.y)

    def __mul__(self, k: float) -> "Vec":
        return Vec(self.x * k, self.y * k)

    __rmul__ = __mul__

    def __truediv__(self, k: float) -> "Vec":
        return Vec(self.x / k, self.y / k)

    def __matmul__(self, other: "Vec") -> float:
        return self.x * other.x + self.y * other.y

    def __abs__(self) -> float:
        return (self @ self) ** 0.5

    def __repr__(self) -> str:
        return f"Vec({self.x}, {self.y})"


a, b = Vec(3, 4), Vec(0.5, -1.0)
print(a + b, a - b, -a)
print(a * 2, 1.5 * a, a / abs(a))
print(a @ b, abs(a))
print(sum([a, b, a], Vec(0, 0)))
position = a
position += b * 4
print(position, a, position is a)
