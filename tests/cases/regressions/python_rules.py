# Things that CPython does and that are easy to overlook.
# flags: --check overflow


# expect: abort division-by-zero
# witness: key_sees_empty_list([1])
def key_sees_empty_list(xs: list[int]) -> None:
    xs.sort(key=lambda v: v // len(xs))


# expect: ok
def key_sees_full_list(xs: list[int]) -> list[int]:
    return sorted(xs, key=lambda v: v // len(xs))


def refill(xs: list[int]) -> int:
    xs.append(1)
    return 0


# expect: abort value
# witness: key_changes_list([1])
def key_changes_list(xs: list[int]) -> None:
    xs.sort(key=lambda v: refill(xs))


# expect: abort index
# witness: default_before_key([5])
def default_before_key(xs: list[int]) -> int:
    if len(xs) != 1:
        return 0
    return max([1], default=xs.pop(), key=lambda v: xs[0])


# expect: ok
def digits_as_text(n: int) -> str:
    return str([n % 10, n % 7])


# expect: abort overflow
# witness: insert_far_away(2**70, [])
def insert_far_away(n: int, xs: list[int]) -> None:
    xs.insert(n, 1)


# expect: abort overflow
# witness: size_of_range(2**70)
def size_of_range(n: int) -> int:
    return len(range(n))


# expect: abort value
# witness: bool_stays_bool(0)
def bool_stays_bool(a: int) -> int:
    count: int = a == 7919
    return int(str(count))


# expect: unknown
def bool_among_ints(a: int) -> str:
    xs: list[int] = []
    xs.append(a == 7919)
    return str(xs)


# expect: abort division-by-zero
# witness: default_of_unused_function(0)
def default_of_unused_function(a: int) -> int:
    def unused(k: int = 1 // a) -> int:
        return k

    return 0
