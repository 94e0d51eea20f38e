# Safe and buggy twins for corners of objects.

import logging
from collections.abc import Iterator

from silu import require


class Loan:
    renewals = 0

    def renew(self) -> None:
        self.renewals += 1

    # expect: ok
    def may_renew(self) -> bool:
        return self.renewals < 3

    # expect: abort division-by-zero
    # witness: Loan().fee()
    def fee(self) -> int:
        return 12 // self.renewals


class Ratio:
    # expect: ok
    def __init__(self, parts: int) -> None:
        require(parts > 0)
        self.share = 100 // parts


class LaxRatio:
    # expect: abort division-by-zero
    # witness: LaxRatio(0)
    def __init__(self, parts: int) -> None:
        require(parts >= 0)
        self.share = 100 // parts


# expect: ok
def shares(parts: int) -> Iterator[int]:
    require(parts > 0)
    yield 100 // parts


class Sampling(logging.Filter):
    # expect: ok
    def keeps(self, serial: int, every: int) -> bool:
        return every < 1 or serial % every == 0

    # expect: abort division-by-zero
    # witness: Sampling().drops(1, 0)
    def drops(self, serial: int, every: int) -> bool:
        return serial % every != 0


class Wheeled:
    pass


class Floating:
    pass


class Amphibian(Wheeled, Floating):
    pass


# expect: abort assertion
# witness: is_one(Wheeled(), Floating())
def is_one(car: Wheeled, boat: Floating) -> None:
    assert car is boat or isinstance(boat, Amphibian)


# expect: ok
def is_amphibian(car: Wheeled, boat: Floating) -> None:
    assert car is not boat or isinstance(boat, Amphibian)


# expect: ok
def first_even(numbers: list[int]) -> int:
    return next((number for number in numbers if number % 2 == 0), -1)


# expect: abort stop-iteration
# witness: first_odd([2])
def first_odd(numbers: list[int]) -> int:
    return next(number for number in numbers if number % 2 == 1)


# expect: ok
def any_key(table: dict[str, int]) -> str:
    return next(iter(table)) if table else ""
