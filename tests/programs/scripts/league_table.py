"""Builds a football league table from results on standard input."""

import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from functools import cmp_to_key
from itertools import groupby, permutations
from typing import NamedTuple

ROW = "{place:>2} {name:<16}{played:>3}{scored:>4}:{conceded:<3}{difference:>+4}{points:>4}  {form}"


class Match(NamedTuple):
    home: str
    away: str
    home_goals: int
    away_goals: int


@dataclass
class Team:
    POINTS = {"W": 3, "D": 1, "L": 0}

    name: str
    scored: int = 0
    conceded: int = 0
    form: str = ""
    taken_from: dict[str, int] = field(default_factory=dict)

    @property
    def points(self) -> int:
        return sum(self.taken_from.values())

    def record(self, opponent: str, ours: int, theirs: int) -> None:
        outcome = "W" if ours > theirs else "L" if ours < theirs else "D"
        self.scored += ours
        self.conceded += theirs
        self.form += outcome
        self.taken_from[opponent] = self.taken_from.get(opponent, 0) + self.POINTS[outcome]


class League(dict[str, Team]):
    def __missing__(self, name: str) -> Team:
        team = self[name] = Team(name)
        return team


def compare(a: Team, b: Team) -> int:
    return (
        b.points - a.points
        or b.taken_from.get(a.name, 0) - a.taken_from.get(b.name, 0)
        or (b.scored - b.conceded) - (a.scored - a.conceded)
    )


def read_matches() -> Iterator[Match]:
    for line in sys.stdin:
        fixture, _, result = line.strip().rpartition(" ")
        try:
            home, away = fixture.split(" v ")
            home_goals, away_goals = (int(goals) for goals in result.split("-"))
        except ValueError:
            print("not counted:", line, end="", file=sys.stderr)
        else:
            yield Match(home, away, home_goals, away_goals)


def main() -> None:
    league = League()
    matches = list(read_matches())
    for home, away, home_goals, away_goals in matches:
        league[home].record(away, home_goals, away_goals)
        league[away].record(home, away_goals, home_goals)
    for place, team in enumerate(sorted(league.values(), key=cmp_to_key(compare)), 1):
        extra = dict(played=len(team.form), difference=team.scored - team.conceded, points=team.points)
        print(ROW.format(place=place, **asdict(team), **extra))
    runs = [(len(list(run)), team.name, outcome) for team in league.values() for outcome, run in groupby(team.form)]
    print("longest run: {1}, {0} x {2}".format(*max(runs)))
    print("biggest win:", max(matches, key=lambda m: abs(m.home_goals - m.away_goals)))
    for home, away in sorted(set(permutations(league, 2)) - {match[:2] for match in matches}):
        print(f"still to play: {home} v {away}")


if __name__ == "__main__":
    main()
