# Which method an operator asks, and what becomes of its answer.
from dataclasses import dataclass
from enum import Enum
from functools import total_ordering
from typing import Iterator


class Five:
    def __lt__(self, other: int) -> int:
        return 5


# expect: abort index
# witness: answer_is_no_bool()
def answer_is_no_bool() -> int:
    return [0, 1][Five() < 1]


# expect: ok
def answer_is_kept() -> int:
    return 1 // ((Five() < 1) - 1)


class Weight:
    def __init__(self, grams: int) -> None:
        self.grams = grams

    def __lt__(self, other: "Weight") -> bool:
        return self.grams < other.grams

    def __le__(self, other: "Weight") -> bool:
        return self.grams <= other.grams


@dataclass(order=True)
class Parcel:
    weight: Weight


# expect: abort assertion
# witness: fields_are_asked_the_same_question(0)
def fields_are_asked_the_same_question(n: int) -> None:
    assert not Parcel(Weight(n)) <= Parcel(Weight(n))


# expect: ok
def items_are_asked_the_same_question(n: int) -> None:
    assert (0, Weight(n)) <= (0, Weight(n)) and not (0, Weight(n)) < (0, Weight(n))


class EqualToAll:
    def __eq__(self, other: object) -> bool:
        return True


class UnlikeAll:
    def __ne__(self, other: object) -> bool:
        return True


# expect: abort assertion
# witness: left_equality_goes_first()
def left_equality_goes_first() -> None:
    assert EqualToAll() != UnlikeAll()


# expect: ok
def left_inequality_goes_first() -> None:
    assert UnlikeAll() != EqualToAll()


@total_ordering
class Rank:
    def __init__(self, level: int) -> None:
        self.level = level

    def __lt__(self, other: "Rank") -> bool:
        return self.level < other.level


class Reversed(Rank):
    def __lt__(self, other: Rank) -> bool:
        return self.level > other.level


# expect: abort assertion
# witness: subclass_is_asked_first()
def subclass_is_asked_first() -> None:
    assert Rank(1) <= Reversed(2)


# expect: ok
def same_class_is_asked_in_order() -> None:
    assert Rank(1) <= Rank(2)


class Length:
    def __floordiv__(self, parts: int) -> int:
        return 1

    def __mod__(self, parts: int) -> int:
        return 1

    def __divmod__(self, parts: int) -> tuple[int, int]:
        return 0, 2


# expect: abort division-by-zero
# witness: divmod_has_its_own_method()
def divmod_has_its_own_method() -> int:
    return 1 // divmod(Length(), 1)[0]


# expect: ok
def divmod_gives_both_parts() -> int:
    return 1 // (divmod(Length(), 1)[1] - 1)


class Grade(str, Enum):
    A = "a"


# expect: abort assertion
# witness: member_is_not_its_value_as_text()
def member_is_not_its_value_as_text() -> None:
    assert "%s" % Grade.A == "a"


# expect: ok
def member_has_its_name_as_text() -> None:
    assert "%s" % Grade.A == "Grade.A"


class Masked(list[int]):
    def __iter__(self) -> Iterator[int]:
        return iter([9])


# expect: abort assertion
# witness: search_is_the_list_s_own()
def search_is_the_list_s_own() -> None:
    assert 1 not in Masked([1])


# expect: ok
def search_does_not_iterate() -> None:
    assert 9 not in Masked([1])
