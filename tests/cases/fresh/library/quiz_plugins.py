# Callbacks and Protocol methods, which may return anything of their type and change what they were handed.
"""A pub quiz whose question banks and house rules come from plug-ins."""

from collections.abc import Callable
from typing import Protocol


class Bank(Protocol):
    def hint(self, question: str) -> str | None: ...

    def correct_choice(self, question: str) -> int: ...

    def track(self, scores: dict[str, int]) -> None: ...

    def end_round(self) -> None: ...


# expect: ok
def whispered_hint(bank: Bank, question: str) -> str:
    hint = bank.hint(question)
    return hint.lower() if hint is not None else "no hint"


# expect: lead
def shouted_hint(bank: Bank, question: str) -> str:
    if bank.hint(question) is None:
        return "NO HINT"
    return bank.hint(question).upper()


# expect: ok
def answer_letter(bank: Bank, question: str) -> str:
    choice = bank.correct_choice(question)
    return "ABCD"[choice] if 0 <= choice < 4 else "?"


# expect: lead
def answer_text(bank: Bank, question: str, choices: list[str]) -> str:
    choice = bank.correct_choice(question)
    return choices[choice] if choice < len(choices) else "?"


# expect: ok
def practice_score(bank: Bank, team: str) -> int:
    scores = {team: 0}
    bank.track(dict(scores))
    bank.end_round()
    return scores[team]


# expect: lead
def opening_score(bank: Bank, team: str) -> int:
    scores: dict[str, int] = {}
    bank.track(scores)
    scores[team] = 0
    bank.end_round()
    return scores[team]


# expect: ok
def winner(teams: list[str], points: Callable[[str], int]) -> str:
    entrants = list(teams)
    if not entrants:
        return "nobody"
    return sorted(entrants, key=points)[-1]


# expect: lead
def first_to_answer(teams: list[str], may_play: Callable[[str], bool]) -> str:
    entrants = list(teams)
    if not entrants:
        return "nobody"
    return list(filter(may_play, entrants))[0]


# expect: ok
def prize_each(pot: int, team_size: Callable[[], int]) -> int:
    return pot // (team_size() or 1)


# expect: lead
def fee_each(fee: int, team_size: Callable[[], int]) -> int:
    return fee // abs(team_size())
