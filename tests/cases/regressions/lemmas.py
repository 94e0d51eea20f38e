# What is assumed of one operation must not constrain another, or a path that never performs it.
# The narrow guards keep random inputs from finding these failures.


# expect: abort assertion
# witness: two_conversions("7", 2281.0, 1076)
def two_conversions(s: str, x: float, b: int) -> None:
    if s == "7" and x == 2281.0:
        assert not (int(s) == 7 and int(x) * 3 + b == 7919)


# expect: abort assertion
# witness: order_of_slice("a", "", -7919, 1205)
def order_of_slice(s: str, t: str, n: int, b: int) -> None:
    less = s[:n] < t if 0 < n < len(s) else False
    assert less or not (n * 3 + b == -22552 and n - b == -9124)


# expect: abort assertion
# witness: encoded_repetition(-7919, 1205)
def encoded_repetition(n: int, b: int) -> None:
    size = len(("a" * n).encode()) if n > 0 else 0
    assert size > 0 or not (n * 3 + b == -22552 and n - b == -9124)


# expect: abort assertion
# witness: character("", -7920, 1205)
def character(s: str, n: int, b: int) -> None:
    same = s == chr(n + 7919) if 0 <= n + 7919 < 128 else False
    assert same or not (s == "" and n * 3 + b == -22555 and n - b == -9125)


# expect: ok
def negative_modulus(a: int, b: int) -> None:
    if a * 6 + b == 3741 and a - b == 620:
        assert a % -3 == -1 and a // -3 == -208


# expect: abort assertion
# witness: euclidean_modulus(623, 3)
def euclidean_modulus(a: int, b: int) -> None:
    if a * 6 + b == 3741 and a - b == 620:
        assert a % -3 == 2


# expect: abort assertion
# witness: truncated_quotient(623, -3)
def truncated_quotient(a: int, b: int) -> None:
    if a * 6 + b == 3735 and a - b == 626:
        assert a // b == -207
