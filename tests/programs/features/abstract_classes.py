import math
from abc import ABC, abstractmethod


class Shape(ABC):
    @property
    @abstractmethod
    def name(self) -> str: ...

    @abstractmethod
    def area(self) -> float:
        """Return the area in square units."""

    def report(self) -> str:
        return f"{self.name:<8}{self.area():8.3f}"


class Round(Shape):
    @property
    def name(self) -> str:
        return "round"


class Circle(Round):
    def __init__(self, radius: float) -> None:
        self.radius = radius

    def area(self) -> float:
        return math.pi * self.radius**2


class Tile(Shape):
    name = "tile"

    def area(self) -> float:
        return 4.0


for shape in sorted([Circle(2), Tile(), Circle(0.5)], key=lambda s: s.area()):
    print(shape.report())
for cls in (Shape, Round, Tile):
    try:
        print("built", cls().name)
    except TypeError:
        print(cls.__name__, "is abstract")
