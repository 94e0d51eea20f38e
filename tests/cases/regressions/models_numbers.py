# Facts that the models of `decimal`, `fractions` and `statistics` stated, and CPython denies.
# A function that is `unknown` fails under CPython.
import math
import statistics
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction


# expect: ok
def known_rounding() -> Decimal:
    return Decimal(3).quantize(Decimal("0.01"), rounding=ROUND_HALF_UP)


# expect: abort value
# witness: unknown_rounding()
def unknown_rounding() -> Decimal:
    return Decimal(3).quantize(Decimal("0.01"), rounding="half-up")


# expect: ok
def any_int_is_finite(cents: int, seats: int) -> Decimal:
    return Decimal(cents) / seats if seats else Decimal(0)


# expect: ok
def plain_zero() -> None:
    assert math.copysign(1.0, float(Decimal("0"))) == 1.0


# expect: unknown
def minus_zero() -> None:
    assert math.copysign(1.0, float(Decimal("-0"))) == 1.0


# expect: ok
def small_power() -> None:
    assert Decimal("0.1") ** 20 != 0


# expect: unknown
def power_that_underflows() -> None:
    assert Decimal("0.1") ** 2000000 != 0


# expect: unknown
def quotient_of_28_digits() -> None:
    assert Decimal(10**27) // 1 == 0


# expect: ok
def equal_to_int() -> None:
    assert Decimal(1) == 1 and Fraction(1) == 1


# expect: unknown
def decimal_equal_to_fraction() -> None:
    assert Decimal(1) != Fraction(1)


# expect: unknown
def fraction_equal_to_decimal() -> None:
    assert Fraction(1) != Decimal(1)


# expect: unknown
def decimal_to_float_digits() -> Decimal:
    return round(Decimal(1), 2.0)


# expect: unknown
def fraction_to_text_digits() -> Fraction:
    return round(Fraction(1), "2")


# expect: ok
def variance_of_finite(a: float, b: float) -> None:
    if math.isfinite(a) and math.isfinite(b):
        assert statistics.variance([a, b]) >= 0.0


# expect: unknown
def variance_of_infinity(a: float, b: float) -> None:
    assert not statistics.variance([a, b]) < 0.0


# expect: unknown
def mean_of_bools() -> None:
    assert isinstance(statistics.mean([True, True]), float)


# expect: ok
def too_few_numbers() -> None:
    try:
        statistics.stdev([1.0])
    except statistics.StatisticsError:
        pass


# expect: unknown
def too_few_words() -> None:
    try:
        statistics.stdev(["a"])
    except statistics.StatisticsError:
        pass
