"""Grows a cave with a cellular automaton, finds its chambers and plots a route across it."""

import copy
import heapq
import math
import random
from collections import deque, namedtuple
from itertools import product

ROCK, FLOOR, WATER = "#", ".", "~"
COSTS = {FLOOR: 1, WATER: 4}


class Point(namedtuple("Point", "x y")):
    def __add__(self, other):
        return Point(self.x + other.x, self.y + other.y)

    def steps_to(self, other):
        return abs(self.x - other.x) + abs(self.y - other.y)


MOVES = [Point(1, 0), Point(0, 1), Point(-1, 0), Point(0, -1)]


class Cave:
    def __init__(self, width, height, rock=0.48):
        self.width, self.height = width, height
        self.rows = [[ROCK if random.random() < rock else FLOOR for _ in range(width)] for _ in range(height)]

    def __getitem__(self, point):
        x, y = point
        return self.rows[y][x] if 0 <= x < self.width and 0 <= y < self.height else ROCK

    def __setitem__(self, point, tile):
        x, y = point
        self.rows[y][x] = tile

    def __str__(self):
        return "\n".join("".join(row) for row in self.rows)

    def points(self):
        return (Point(x, y) for y in range(self.height) for x in range(self.width))

    def exits(self, point):
        for move in MOVES:
            if self[point + move] != ROCK:
                yield point + move

    def eroded(self):
        result = copy.deepcopy(self)
        for x, y in self.points():
            around = sum(self[x + dx, y + dy] == ROCK for dx, dy in product((-1, 0, 1), repeat=2))
            result[x, y] = ROCK if around >= 5 else FLOOR
        return result

    def chambers(self):
        seen = set()
        for start in self.points():
            if self[start] == ROCK or start in seen:
                continue
            seen.add(start)
            chamber, queue = [], deque([start])
            while queue:
                chamber.append(queue.popleft())
                for point in self.exits(chamber[-1]):
                    if point not in seen:
                        seen.add(point)
                        queue.append(point)
            yield chamber


def route(cave, start, goal):
    spent, came_from = {start: 0}, {start: None}
    frontier = [(0, start)]
    while frontier:
        _, here = heapq.heappop(frontier)
        if here == goal:
            path = []
            while here is not None:
                path.append(here)
                here = came_from[here]
            return spent[goal], path[::-1]
        for point in cave.exits(here):
            cost = spent[here] + COSTS[cave[point]]
            if cost < spent.get(point, math.inf):
                spent[point], came_from[point] = cost, here
                heapq.heappush(frontier, (cost + point.steps_to(goal), point))
    return None


def main():
    random.seed(1976)
    cave = Cave(48, 16)
    for _ in range(3):
        cave = cave.eroded()
    largest, *others = sorted(cave.chambers(), key=len, reverse=True)
    print("chambers:", len(largest), [len(chamber) for chamber in others])
    for point in random.sample(largest, len(largest) // 6):
        cave[point] = WATER
    start, goal = min(largest), max(largest)
    cost, path = route(cave, start, goal)
    print("{} to {}: {} steps, effort {}".format(start, goal, len(path) - 1, cost))
    for chamber in others[:2]:
        print("way to (%d, %d):" % chamber[0], route(cave, start, chamber[0]))
    for point in path:
        cave[point] = "o"
    cave[start], cave[goal] = "S", "G"
    print(cave)


if __name__ == "__main__":
    main()
