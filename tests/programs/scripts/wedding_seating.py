"""Improves a seating plan by trial swaps, keeping snapshots to go back to."""

import copy
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import combinations

FEELINGS = {
    ("Ana", "Bo"): 5,
    ("Ana", "Kit"): -6,
    ("Bo", "Gus"): 3,
    ("Cy", "Dee"): -8,
    ("Cy", "Lev"): 4,
    ("Dee", "Hal"): 6,
    ("Eli", "Fay"): -3,
    ("Eli", "Jo"): 5,
    ("Fay", "Ivy"): 2,
    ("Jo", "Kit"): 4,
}


class NoBetter(Exception):
    pass


@dataclass
class Table:
    name: str
    guests: list[str] = field(default_factory=list)

    @property
    def mood(self) -> int:
        return sum(FEELINGS.get(pair, 0) for pair in combinations(sorted(self.guests), 2))


@dataclass
class Plan:
    title: str
    tables: list[Table]

    @property
    def mood(self) -> int:
        return sum(table.mood for table in self.tables)

    @contextmanager
    def trial(self) -> Iterator[list[Table]]:
        snapshot = copy.deepcopy(self)
        yield self.tables
        if self.mood <= snapshot.mood:
            self.tables = snapshot.tables
            raise NoBetter

    def show(self) -> None:
        print(f"{self.title} ({self.mood:+d})")
        for table in self.tables:
            print("  %-7s %+3d  %s" % (table.name, table.mood, ", ".join(table.guests)))


def main() -> None:
    random.seed(1406)
    guests = sorted({name for pair in FEELINGS for name in pair})
    random.shuffle(guests)
    plan = Plan("working plan", [Table(name, guests[i::3]) for i, name in enumerate(["Rose", "Tulip", "Violet"])])
    original = copy.deepcopy(plan)
    original.title = "first draft"
    original.show()
    wasted = 0
    for step in range(150):
        try:
            with plan.trial() as tables:
                left, right = random.sample(tables, 2)
                i, j = random.randrange(len(left.guests)), random.randrange(len(right.guests))
                left.guests[i], right.guests[j] = right.guests[j], left.guests[i]
        except NoBetter:
            wasted += 1
        else:
            print(f"step {step}: swapped {left.guests[i]} and {right.guests[j]}, mood {plan.mood}")
    final = copy.copy(plan)
    final.title = "for the printer"
    random.choice(plan.tables).guests.append("the photographer")
    final.show()
    print(f"{wasted} swaps undone; tables shared: {final.tables is plan.tables}")
    print("unchanged from the draft:", final.tables == original.tables)


if __name__ == "__main__":
    main()
