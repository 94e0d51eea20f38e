"""The sign of a NaN, sums that pass an infinity, and rare characters in a format spec."""

import math


# expect: unknown
def sign_of_nan(x: float) -> None:
    if x != x:
        assert math.copysign(1.0, x) == 1.0


# expect: unknown
def sign_of_negated_nan() -> None:
    assert math.copysign(1.0, -float("nan")) == -1.0


# expect: ok
def size_whatever_the_sign(x: float) -> None:
    assert abs(math.copysign(2.0, x)) == 2.0


# expect: abort assertion
# witness: sign_of_minus_zero(-0.0)
def sign_of_minus_zero(x: float) -> None:
    if x == 0.0:
        assert math.copysign(1.0, x) == 1.0


# expect: abort assertion
# witness: infinity_is_no_overflow()
def infinity_is_no_overflow() -> None:
    assert math.fsum([1.7e308, math.inf, 1.7e308]) != math.inf


# expect: unknown
def width_in_other_digits(spec: str) -> str:
    return format(1, spec) if spec == "\u0665" else ""


# expect: unknown
def nul_as_the_kind(spec: str) -> str:
    return format(1.5, spec) if spec == "\0" else ""


# expect: ok
def width_is_read_before_the_fill(width: int) -> None:
    if width == 2**63:
        try:
            "a".rjust(width, "")
        except OverflowError:
            pass
