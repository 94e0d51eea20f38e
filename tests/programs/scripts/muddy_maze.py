"""Digs a maze, then compares the shortest way through it with the least muddy."""

import heapq
import math
import random
from collections import deque
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

ROWS, COLUMNS = 11, 31


class Heading(Enum):
    NORTH = (-1, 0)
    EAST = (0, 1)
    SOUTH = (1, 0)
    WEST = (0, -1)


class Cell(NamedTuple):
    row: int
    column: int

    def step(self, heading: Heading, distance: int = 1) -> "Cell":
        down, across = heading.value
        return Cell(self.row + down * distance, self.column + across * distance)


def dig(cell: Cell, visited: set[Cell], rng: random.Random) -> Iterator[Cell]:
    visited.add(cell)
    yield cell
    headings = list(Heading)
    rng.shuffle(headings)
    for heading in headings:
        target = cell.step(heading, 2)
        if 0 < target.row < ROWS and 0 < target.column < COLUMNS and target not in visited:
            yield cell.step(heading)
            yield from dig(target, visited, rng)


def exits(floor: dict[Cell, int], cell: Cell) -> Iterator[Cell]:
    return (near for heading in Heading if (near := cell.step(heading)) in floor)


def shortest(floor: dict[Cell, int], start: Cell, goal: Cell) -> list[Cell]:
    routes = {start: [start]}
    frontier = deque([start])
    while goal not in routes:
        cell = frontier.popleft()
        for near in exits(floor, cell):
            if near not in routes:
                routes[near] = routes[cell] + [near]
                frontier.append(near)
    return routes[goal]


def cleanest(floor: dict[Cell, int], start: Cell, goal: Cell) -> list[Cell]:
    best: dict[Cell, float] = {start: 0}
    frontier = [(0, start, [start])]
    while frontier:
        effort, cell, route = heapq.heappop(frontier)
        if cell == goal:
            return route
        for near in exits(floor, cell):
            total = effort + floor[near]
            if total < best.get(near, math.inf):
                best[near] = total
                heapq.heappush(frontier, (total, near, [*route, near]))
    raise LookupError(f"no way to {goal}")


def main() -> None:
    rng = random.Random(73)
    start, goal = Cell(1, 1), Cell(ROWS - 2, COLUMNS - 2)
    floor = dict.fromkeys(dig(start, set(), rng), 1)
    for _ in range(30):
        floor[Cell(rng.randrange(1, ROWS - 1, 2), rng.randrange(2, COLUMNS - 1, 2))] = 1
    for cell in rng.sample(sorted(floor), 35):
        floor[cell] = rng.randint(4, 9)
    for search in (shortest, cleanest):
        route = search(floor, start, goal)
        print(f"{search.__name__}: {len(route) - 1} steps, effort {sum(floor[cell] for cell in route[1:])}")
        picture = [["#"] * COLUMNS for _ in range(ROWS)]
        for (row, column), mud in floor.items():
            picture[row][column] = "~" if mud > 1 else " "
        for row, column in route:
            picture[row][column] = "."
        print("\n".join("".join(line) for line in picture))
    print(f"{goal} is {math.dist(start, goal):.2f} away as the crow flies")


if __name__ == "__main__":
    main()
