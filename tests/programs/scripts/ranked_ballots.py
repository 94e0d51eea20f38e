"""Counts ranked ballots from standard input by instant runoff and by Borda points."""

import string
import sys
from collections import Counter, deque
from copy import deepcopy
from dataclasses import dataclass

CANDIDATES = dict(zip(string.ascii_uppercase, ["allotments", "bandstand", "cycle path", "duck pond"]))


class SpoiltBallot(ValueError):
    pass


class UnknownChoice(SpoiltBallot):
    pass


class RepeatedChoice(SpoiltBallot):
    pass


@dataclass
class Bundle:
    size: int
    choices: deque[str]


def parse(line: str) -> Bundle:
    size, _, ranking = line.partition(":")
    choices: deque[str] = deque()
    for letter in ranking.upper().replace(">", " ").split():
        try:
            name = CANDIDATES[letter]
        except KeyError as error:
            raise UnknownChoice(f"{error} is not on the paper") from error
        if name in choices:
            raise RepeatedChoice(f"{name} is ranked twice")
        choices.append(name)
    return Bundle(int(size), choices)


def runoff(bundles: list[Bundle]) -> str:
    standing = list(CANDIDATES.values())
    while True:
        votes = Counter(dict.fromkeys(standing, 0))
        for bundle in bundles:
            while bundle.choices and bundle.choices[0] not in standing:
                bundle.choices.popleft()
            if bundle.choices:
                votes[bundle.choices[0]] += bundle.size
        live = sum(votes.values())
        (leader, most), *_, (last, _) = votes.most_common()
        print(", ".join(f"{name} {n / live:.1%}" for name, n in votes.most_common()))
        if 2 * most > live or len(standing) == 2:
            return leader
        print("  eliminated:", last)
        standing.remove(last)


def borda(bundles: list[Bundle]) -> Counter[str]:
    points: Counter[str] = Counter()
    for bundle in bundles:
        points.update({name: bundle.size * (len(CANDIDATES) - rank) for rank, name in enumerate(bundle.choices, 1)})
    return points


def main() -> None:
    bundles: list[Bundle] = []
    for line in sys.stdin:
        if line.isspace():
            continue
        try:
            bundle = parse(line)
        except SpoiltBallot as error:
            print(f"spoilt: {error!r}")
        except ValueError as error:
            print("cannot read", line.strip(), error, sep=" | ", file=sys.stderr)
        else:
            bundles.append(bundle)
    print("largest bundle:", max(bundles, key=lambda b: b.size))
    print("runoff winner:", runoff(deepcopy(bundles)))
    print("Borda points:", borda(bundles))


if __name__ == "__main__":
    main()
