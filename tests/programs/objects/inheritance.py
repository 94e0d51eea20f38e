"""Overrides, the order of mixins, cooperative super(), class attributes, and a forgotten base constructor."""

from abc import ABC, abstractmethod


class Shape(ABC):
    sides = 0
    made = 0

    def __init__(self, name: str) -> None:
        print("Shape.__init__", name)
        self.name = name
        Shape.made += 1

    @abstractmethod
    def area(self) -> int: ...

    def tags(self) -> list[str]:
        return ["shape"]

    def describe(self) -> str:
        return f"{self.name}: {self.sides} sides, area {self.area()}, {'/'.join(self.tags())}"

    @classmethod
    def corners(cls) -> int:
        return cls.sides

    @staticmethod
    def unit() -> str:
        return "cm"


class Rectangle(Shape):
    sides = 4

    def __init__(self, width: int, height: int) -> None:
        super().__init__("rectangle")
        self.width = width
        self.height = height

    def area(self) -> int:
        return self.width * self.height


class Filled(Rectangle):
    def tags(self) -> list[str]:
        return ["filled", *super().tags()]


class Dashed(Rectangle):
    def tags(self) -> list[str]:
        return ["dashed", *super().tags()]


class Rounded:
    sides = 8

    def radius(self) -> int:
        return self.sides // 2


class Button(Rounded, Filled, Dashed):
    pass


class Frame(Dashed, Filled, Rounded):
    def __init__(self, side: int) -> None:
        Rectangle.__init__(self, side, side)
        self.name = "frame"


class Dot(Shape):
    def __init__(self) -> None:
        self.visible = True

    def area(self) -> int:
        return 0


shapes: list[Shape] = [Rectangle(2, 3), Filled(1, 1), Button(4, 2), Frame(5)]
for shape in shapes:
    print(shape.describe(), shape.corners(), shape.unit())
    print(isinstance(shape, Filled), isinstance(shape, (Dashed, Dot)), type(shape) is Rectangle)
    if isinstance(shape, Rounded):
        print("radius", shape.radius())
print(Shape.made, Button.corners(), Frame.corners(), Shape.unit())

shapes[0].sides = 5
print(shapes[0].sides, shapes[0].corners(), shapes[1].sides, Rectangle.sides)
print(Dot().area())
print(Dot().describe())
