"""Walks a family tree in several orders and names how two people are related."""

from collections import deque
from collections.abc import Iterator
from itertools import groupby, islice


class Person:
    generation: int

    def __init__(self, name: str, born: int, *children: "Person") -> None:
        self.name = name
        self.born = born
        self.children = list(children)
        self.parent: Person | None = None
        for child in children:
            child.parent = self

    def __repr__(self) -> str:
        return f"<{self.name} b.{self.born}>"

    def __iter__(self) -> Iterator["Person"]:
        yield self
        for child in self.children:
            yield from child

    def ancestors(self) -> Iterator["Person"]:
        if self.parent is not None:
            yield self.parent
            yield from self.parent.ancestors()


def by_generation(founder: Person) -> Iterator[Person]:
    founder.generation = 0
    waiting = deque([founder])
    while waiting:
        person = waiting.popleft()
        yield person
        for child in person.children:
            child.generation = person.generation + 1
            waiting.append(child)


def relation(one: Person, other: Person) -> str:
    line = [one, *one.ancestors()]
    common = next(p for p in [other, *other.ancestors()] if p in line)
    near, far = sorted(p.generation - common.generation for p in (one, other))
    if near == 0:
        return f"in a direct line, {far} apart"
    if near == 1:
        return "siblings" if far == 1 else "aunt or uncle and niece or nephew"
    removed = f", {far - near} removed" if far > near else ""
    return f"cousins of degree {near - 1} through {common.name}{removed}"


def main() -> None:
    edith = Person("Edith", 1931, Person("Hugo", 1955, Person("Mina", 1984), Person("Noel", 1987)), Person("Ida", 1959))
    frank = Person("Frank", 1934, Person("Joan", 1962, Person("Omar", 1990, Person("Pia", 2019))))
    founder = Person("Agnes", 1906, edith, frank, Person("Greta", 1940))
    for generation, group in groupby(by_generation(founder), key=lambda p: p.generation):
        print(generation, list(group))
    for person in founder:
        print("%s%s" % ("| " * person.generation, person.name))
    people = {person.name: person for person in founder}
    for one, other in [("Mina", "Noel"), ("Hugo", "Joan"), ("Pia", "Mina"), ("Agnes", "Omar"), ("Ida", "Noel")]:
        print(f"{one} and {other}: {relation(people[one], people[other])}")
    succession = iter(founder)
    print("head of the family:", next(succession))
    print("next three in line:", [p.name for p in islice(succession, 3)])
    for person in succession:
        if not person.children:
            print("first after them without children:", person)
            break
    try:
        next(founder.ancestors())
    except StopIteration:
        print("nothing is known before", founder.name)


if __name__ == "__main__":
    main()
