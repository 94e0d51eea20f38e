# Division rounds down, and a remainder has its divisor's sign. SMT-LIB's operators do neither for a negative divisor.
# The divisors are not constants, which are simplified away. Neither random inputs nor a model that treats the operator
# as opaque hit these failures, so only its exact definition decides them.


# expect: ok
def quotient_rounds_down(a: int, b: int) -> None:
    if 3 * a + 1 == 300010 and 5 * b + 3 == -5042:
        assert a // b == -100


# expect: abort assertion
# witness: rare_quotient(100003, -1009)
def rare_quotient(a: int, b: int) -> None:
    if 5 * b + 3 == -5042 and a % 1009 == 112:
        assert 7 * (a // b) + a != 99303


# expect: ok
def remainder_completes_quotient(a: int, b: int) -> None:
    if 5 * b + 3 == -5042:
        assert a % b == a + 1009 * (a // b)


# expect: abort assertion
# witness: rare_remainder(100003, -1009)
def rare_remainder(a: int, b: int) -> None:
    if 5 * b + 3 == -5042:
        assert 7 * (a % b) + 3 != -6276
