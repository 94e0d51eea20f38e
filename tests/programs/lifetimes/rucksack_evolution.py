"""Packs a rucksack with a genetic algorithm and compares it with the exact answer."""

import heapq
import random
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import compress, islice

LIMIT = 90
POPULATION = 40


@dataclass(frozen=True)
class Gear:
    weight: int
    worth: int


@dataclass
class Packing:
    genes: list[bool]
    gear: list[Gear] = field(repr=False)

    def __post_init__(self) -> None:
        chosen = list(compress(self.gear, self.genes))
        self.weight = sum(item.weight for item in chosen)
        self.fitness = sum(item.worth for item in chosen) if self.weight <= LIMIT else 1

    def __lt__(self, other: "Packing") -> bool:
        return self.fitness < other.fitness

    def __str__(self) -> str:
        return "%s weight %3d worth %3d" % ("".join(".x"[gene] for gene in self.genes), self.weight, self.fitness)

    def breed(self, other: "Packing") -> "Packing":
        cut = random.randrange(1, len(self.genes))
        genes = self.genes[:cut] + other.genes[cut:]
        return Packing([gene != (random.random() < 0.04) for gene in genes], self.gear)


def evolve(gear: list[Gear]) -> Iterator[Packing]:
    people = [Packing([random.choice([True, False, False]) for _ in gear], gear) for _ in range(POPULATION)]
    generation = 0
    try:
        while True:
            yield max(people)
            generation += 1
            children = heapq.nlargest(3, people)
            weights = [person.fitness**2 for person in people]
            while len(children) < POPULATION:
                mother, father = random.choices(people, weights, k=2)
                children.append(mother.breed(father))
            people = children
    finally:
        print("stopped after generation", generation)


def exact(gear: list[Gear]) -> int:
    @lru_cache(maxsize=10_000)
    def best(index: int, room: int) -> int:
        if index == len(gear):
            return 0
        item = gear[index]
        without = best(index + 1, room)
        return without if item.weight > room else max(without, item.worth + best(index + 1, room - item.weight))

    return best(0, LIMIT)


def main() -> None:
    random.seed(1859)
    weights = [max(1, round(random.gauss(10, 4))) for _ in range(24)]
    gear = [Gear(weight, int(weight * random.uniform(0.5, 3.0)) + 1) for weight in weights]
    target = exact(gear)
    print(f"the best possible is {target}; heaviest is {max(gear, key=lambda item: item.weight)}")
    deadline = time.monotonic() + 300
    record = 0
    champions = evolve(gear)
    for generation, champion in enumerate(islice(champions, 80)):
        if champion.fitness > record:
            record = champion.fitness
            print(f"{generation:3d} {champion} {record / target:7.1%}")
        if record == target or time.monotonic() > deadline:
            break
    del champions
    print("gap:", target - record)


if __name__ == "__main__":
    main()
