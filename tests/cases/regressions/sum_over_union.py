# A union of iterables has one loop for each member, and all of them add to one total.
from collections.abc import Iterator


def ones() -> Iterator[int]:
    yield 1
    yield 1


def fives() -> Iterator[int]:
    yield 5


# expect: ok
def total_is_two_or_five(is_small: bool) -> int:
    return 10 // (sum(n for n in (ones() if is_small else fives())) - 3)


# expect: abort division-by-zero
# witness: first_total_is_two(True)
def first_total_is_two(is_small: bool) -> int:
    return 10 // (sum(n for n in (ones() if is_small else fives())) - 2)


# expect: abort division-by-zero
# witness: second_total_is_five(False)
def second_total_is_five(is_small: bool) -> int:
    return 10 // (sum(n for n in (ones() if is_small else fives())) - 5)
