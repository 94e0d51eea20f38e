# Iterable, Iterator, Collection, Mapping and MutableMapping parameters, *args and **kwargs.
"""Counting the answers to a staff survey."""

from collections.abc import Collection, Iterable, Iterator, Mapping, MutableMapping


# expect: ok
def mean_score(scores: Iterable[int]) -> int:
    kept = list(scores)
    return sum(kept) // len(kept) if kept else 0


# expect: abort value
# witness: top_score([])
def top_score(scores: Iterable[int]) -> int:
    return max(scores)


# expect: ok
def opening_answer(answers: Iterable[str]) -> str:
    return next(iter(answers), "")


# expect: abort stop-iteration
# witness: header(iter([]))
def header(rows: Iterator[str]) -> str:
    return next(rows)


# expect: ok
def turnout(answered: int, staff: Collection[str]) -> int:
    count = len(staff)
    return 100 * answered // count if count > 0 else 0


# expect: abort division-by-zero
# witness: absence(0, [])
def absence(answered: int, staff: Collection[str]) -> int:
    return 100 - 100 * answered // len(staff) if answered >= 0 else 0


# expect: ok
def record(votes: MutableMapping[str, int], choice: str) -> None:
    votes[choice] = votes.get(choice, 0) + 1


# expect: abort key
# witness: withdraw({}, "yes")
def withdraw(votes: MutableMapping[str, int], choice: str) -> None:
    votes[choice] -= 1


# expect: ok
def team_mean(teams: Mapping[str, list[int]], team: str) -> int:
    scores = teams.get(team)
    return sum(scores) // len(scores) if scores else 0


# expect: abort division-by-zero
# witness: site_mean({"Leeds": []}, "Leeds")
def site_mean(sites: Mapping[str, list[int]], site: str) -> int:
    scores = sites.get(site)
    return sum(scores) // len(scores) if scores is not None else 0


def spread(*scores: int) -> int:
    return scores[-1] - scores[0]


# expect: ok
def change(before: int, later: list[int]) -> int:
    return spread(before, *later)


# expect: abort index
# witness: drift([])
def drift(history: list[int]) -> int:
    return spread(*history)


def question(text: str, **options: int) -> int:
    return len(text) * options["weight"]


# expect: ok
def weighted(text: str) -> int:
    return question(text, weight=2, page=1)


# expect: abort key
# witness: plain("Why?")
def plain(text: str) -> int:
    return question(text, page=1)
