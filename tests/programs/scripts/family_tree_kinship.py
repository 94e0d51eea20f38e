"""Answers 'how are these two related?' for a parish register."""

from collections import deque
from functools import cached_property, lru_cache
from itertools import combinations, groupby, islice
from operator import attrgetter

REGISTER = """
Edmund  m 1850 -       -
Harriet f 1853 -       -
Walter  m 1875 Edmund  Harriet
Clara   f 1878 Edmund  Harriet
Nora    f 1879 -       -
Josef   m 1874 -       -
Arthur  m 1901 Walter  Nora
Ivy     f 1904 Walter  Nora
Zoë     f 1903 Josef   Clara
Percy   m 1899 Josef   -
Ruth    f 1927 Arthur  Zoë
Dennis  m 1930 -       Ivy
Colin   m 1955 -       Ruth
Agnes   f 1890 Dennis  -
Basil   m 1960 Osric   Ruth
"""
ORDINALS = ("zeroth", "first", "second", "third")


class RegisterError(ValueError):
    def __init__(self, name, reason):
        self.name = name
        self.reason = reason

    def __str__(self):
        return "entry for %s: %s" % (self.name, self.reason)


class Person:
    everyone = {}

    def __init__(self, name, sex, born, father=None, mother=None):
        self.name, self.sex, self.born = name, sex, born
        self.parents = tuple(p for p in (father, mother) if p is not None)
        self.children = []
        for parent in self.parents:
            if parent.born + 14 > born:
                raise RegisterError(name, "too old to be a child of " + parent.name)
        for parent in self.parents:
            parent.children.append(self)
        Person.everyone[name] = self

    @classmethod
    def from_line(cls, line):
        name, sex, born, *parents = line.split()
        try:
            return cls(name, sex, int(born), *[None if p == "-" else cls.everyone[p] for p in parents])
        except KeyError as missing:
            raise RegisterError(name, "unknown parent " + missing.args[0]) from missing

    def __repr__(self):
        return "%s (b. %d)" % (self.name, self.born)

    def word(self, male, female):
        return male if self.sex == "m" else female

    @cached_property
    def ancestors(self):
        found = {}
        queue = deque([(self, 0)])
        while queue:
            person, steps = queue.popleft()
            found.setdefault(person, steps)
            queue.extend((parent, steps + 1) for parent in person.parents)
        return found

    def descendants(self, depth=0):
        yield depth, self
        for child in sorted(self.children, key=attrgetter("born")):
            yield from child.descendants(depth + 1)


@lru_cache(maxsize=None)
def kinship(a, b):
    if a is b:
        return 0.5 * (1 + (kinship(*a.parents) if len(a.parents) == 2 else 0))
    if a.born < b.born:
        a, b = b, a
    return sum(kinship(parent, b) for parent in a.parents) / 2


def relation(a, b):
    shared = [(up, b.ancestors[p]) for p, up in a.ancestors.items() if p in b.ancestors]
    match min(shared, key=sum, default=None):
        case None:
            return "no blood relation"
        case (0, n):
            return "great-" * (n - 2) + "grand" * (n > 1) + a.word("father", "mother")
        case (n, 0):
            return "great-" * (n - 2) + "grand" * (n > 1) + a.word("son", "daughter")
        case (1, 1):
            return ("" if a.parents == b.parents else "half-") + a.word("brother", "sister")
        case (1, n):
            return "great-" * (n - 2) + a.word("uncle", "aunt")
        case (n, 1):
            return "great-" * (n - 2) + a.word("nephew", "niece")
        case (n, m):
            removed = " %dx removed" % abs(n - m) if n != m else ""
            return ORDINALS[min(n, m) - 1] + " cousin" + removed


def main():
    for line in REGISTER.strip().splitlines():
        try:
            Person.from_line(line)
        except RegisterError as e:
            print("rejected", e)
    people = Person.everyone
    for depth, person in islice(people["Edmund"].descendants(), 8):
        print("    " * depth + str(person))
    questions = "Edmund/Colin Ivy/Arthur Percy/Zoë Clara/Dennis Dennis/Colin Ruth/Ivy Nora/Josef Colin/Zoë"
    for question in questions.split():
        a, b = (people[name] for name in question.split("/"))
        print("%-7s to %-7s %-26s %.4f" % (a.name, b.name, relation(a, b), kinship(a, b)))
    by_age = sorted(people.values(), key=attrgetter("born", "name"))
    for start, cohort in groupby(by_age, lambda p: p.born // 25 * 25):
        print(start, [p.name for p in cohort])
    print("closest pair:", max(combinations(by_age, 2), key=lambda pair: kinship(*pair)))


if __name__ == "__main__":
    main()
