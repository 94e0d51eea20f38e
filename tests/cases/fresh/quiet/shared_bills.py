"""Splits household bills between flatmates."""
from collections.abc import Sequence


# expect: ok
def _share(pence: int, people: int) -> int:
    return -(-pence // people)


# expect: ok
def rent_share(pence: int, lodgers: Sequence[str]) -> int:
    return _share(pence, len(lodgers) + 1)


def monthly(pence_per_year: int) -> int:
    return _share(pence_per_year, 12)


def _per_night(pence: int, nights: int) -> int:
    return pence // nights


def weekly_rate(pence: int) -> int:
    return _per_night(pence, 7)


# expect: abort division-by-zero
# witness: guest_rate(900, 4, 4)
def guest_rate(pence: int, arrives: int, leaves: int) -> int:
    if leaves < arrives:
        return 0
    return _per_night(pence, leaves - arrives)


# expect: ok
def balances(flatmates: list[str], payments: list[tuple[str, int]]) -> dict[str, int]:
    owed = {name: 0 for name in flatmates}

    def credit(name: str, pence: int) -> None:
        owed[name] += pence

    for payer, pence in payments:
        if payer in owed:
            credit(payer, pence)
    return owed


# expect: abort key
# witness: settle(["jo"], [("jo", "al", 5)])
def settle(flatmates: list[str], transfers: list[tuple[str, str, int]]) -> dict[str, int]:
    owed = {name: 0 for name in flatmates}

    def credit(name: str, pence: int) -> None:
        owed[name] += pence

    for payer, payee, pence in transfers:
        if payer in owed:
            credit(payer, pence)
            credit(payee, -pence)
    return owed
