"""Classifies Game of Life patterns as still, oscillating, travelling or dying."""

from collections import Counter
from itertools import islice, product

PATTERNS = {
    "beehive": "b2o$o2bo$b2o",
    "toad": "b3o$3o",
    "glider": "bo$2bo$3o",
    "lightweight ship": "bo2bo$o$o3bo$4o",
    "row of ten": "10o",
    "domino": "2o",
    "r-pentomino": "b2o$2o$bo",
}


class World:
    offsets = [step for step in product((-1, 0, 1), repeat=2) if any(step)]
    born = (3,)
    survives = (2, 3)

    def __init__(self, cells):
        self.cells = frozenset(cells)

    @classmethod
    def decode(cls, text):
        cells = []
        for y, row in enumerate(text.split("$")):
            x, digits = 0, ""
            for char in row:
                if char.isdigit():
                    digits += char
                    continue
                length = int(digits or "1")
                if char == "o":
                    cells.extend((x + i, y) for i in range(length))
                x, digits = x + length, ""
        return cls(cells)

    def __len__(self):
        return len(self.cells)

    def history(self):
        world = self
        while world:
            yield world
            near = Counter((x + dx, y + dy) for x, y in world.cells for dx, dy in self.offsets)
            world = type(self)(c for c, n in near.items() if n in (self.survives if c in world.cells else self.born))

    def normalised(self):
        left, top = map(min, zip(*self.cells))
        return frozenset((x - left, y - top) for x, y in self.cells), left, top

    def __str__(self):
        shape = self.normalised()[0]
        width, height = (max(axis) + 1 for axis in zip(*shape))
        return "\n".join("".join(".O"[(x, y) in shape] for x in range(width)) for y in range(height))


class HighLife(World):
    born = (3, 6)


def classify(start, patience=50):
    seen = {}
    for age, world in enumerate(start.history()):
        shape, left, top = world.normalised()
        if shape in seen:
            then, old_left, old_top = seen[shape]
            if (left, top) != (old_left, old_top):
                return "moves (%+d, %+d) every %d" % (left - old_left, top - old_top, age - then)
            return "still from %d" % then if age - then == 1 else "period %d from %d" % (age - then, then)
        if age == patience:
            return "unsettled, %d cells" % len(world)
        seen[shape] = age, left, top
    return "gone after %d" % len(seen)


if __name__ == "__main__":
    for name, code in PATTERNS.items():
        print(name.ljust(17), *(classify(rules.decode(code)).ljust(24) for rules in (World, HighLife)), sep="| ")
    for world in islice(World.decode(PATTERNS["r-pentomino"]).history(), 5, 16, 5):
        print(world, end="\n\n")
