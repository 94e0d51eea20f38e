class Shape:
    def sides(self) -> int:
        return 4


class Circle(Shape):
    def sides(self) -> int:
        return 0


def angle(shape: Shape | None) -> int:
    return 360 // shape.sides()
