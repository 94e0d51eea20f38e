"""Results of a football league."""

import dataclasses
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple


@dataclass(slots=True)
class Club:
    name: str
    _: KW_ONLY
    played: int = 0
    points: int = 0
    form: dict[str, int] = field(default_factory=dict, repr=False)

    # expect: ok
    def points_per_game(self) -> float:
        return 0.0 if self.played == 0 else self.points // self.played * 1.0

    # expect: abort key
    # witness: Club("Leeds").home_wins()
    def home_wins(self) -> int:
        return self.form["home"]


@dataclass
class Competition:
    clubs: int
    groups: int = 1


@dataclass
class Cup(Competition):
    groups: int = 0
    legs: int = 2


# expect: ok
def league_group_size(clubs: int) -> int:
    league = Competition(clubs)
    return league.clubs // league.groups


# expect: abort division-by-zero
# witness: cup_group_size(16)
def cup_group_size(clubs: int) -> int:
    cup = Cup(clubs)
    return cup.clubs // cup.groups


@dataclass(frozen=True, order=True)
class Standing:
    points: int
    goal_difference: int


# expect: ok
def games_to_catch(leader: Standing, chaser: Standing) -> int:
    if chaser > leader:
        return 0
    return 38 // (leader.points - chaser.points + 1)


# expect: abort division-by-zero
# witness: pace_needed(Standing(3, 2), Standing(3, 1))
def pace_needed(leader: Standing, chaser: Standing) -> int:
    if chaser >= leader:
        return 0
    return 38 // (leader.points - chaser.points)


@dataclass
class Squad:
    players: list[str]
    captain: str = field(init=False)

    # expect: abort index
    # witness: Squad([])
    def __post_init__(self) -> None:
        self.captain = self.players[0]


@dataclass
class Bench:
    players: list[str]
    first_change: str | None = field(init=False, default=None)

    # expect: ok
    def __post_init__(self) -> None:
        if self.players:
            self.first_change = self.players[0]


class Score(NamedTuple):
    home: int
    away: int

    @property
    def margin(self) -> int:
        return abs(self.home - self.away)


# expect: ok
def minutes_per_goal_of_lead(score: Score) -> int:
    home, away = score
    return 0 if home == away else 90 // score.margin


# expect: abort division-by-zero
# witness: after_equaliser(Score(1, 0))
def after_equaliser(score: Score) -> int:
    return 0 if score.home == score.away else 90 // score._replace(away=score.away + 1).margin


# expect: ok
def after_a_game(club: Club) -> int:
    later = dataclasses.replace(club, played=abs(club.played) + 1)
    return later.points // later.played


# expect: abort division-by-zero
# witness: before_a_game(Club("Leeds", played=1))
def before_a_game(club: Club) -> int:
    earlier = dataclasses.replace(club, played=abs(club.played) - 1)
    return earlier.points // earlier.played
