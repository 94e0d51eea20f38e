"""`*` and `**` in calls, of sequences and dicts whose size only the run tells."""
from typing import Any

def share(total: int, parts: int = 1, *, offset: int = 0) -> int:
    return total // parts + offset

def gather(first: int, *rest: int, scale: int = 1, **others: int) -> int:
    return first // scale + len(rest) + len(others)

def forward(*args: int, **kwargs: Any) -> int:
    kwargs.pop("unused", None)
    return share(*args, **kwargs)

# expect: ok
def from_one(xs: list[int]) -> int:
    return share(*xs) if len(xs) == 1 else 0

# expect: abort type
# witness: from_any([])
def from_any(xs: list[int]) -> int:
    return share(*xs) if len(xs) != 2 else 0

# expect: abort division-by-zero
# witness: from_two([0, 0])
def from_two(xs: list[int]) -> int:
    return share(*xs) if len(xs) == 2 else 0

# expect: ok
def with_options(loud: bool) -> int:
    options = {"parts": 2}
    if loud:
        options["offset"] = 1
    return share(4, **options)

# expect: abort type
# witness: with_misspelt_option(True)
def with_misspelt_option(loud: bool) -> int:
    options = {"parts": 2}
    if loud:
        options["ofset"] = 1
    return share(4, **options)

# expect: abort type
# witness: with_repeated_option()
def with_repeated_option() -> int:
    options = {"total": 2}
    return share(4, **options)

# expect: ok
def gathered(xs: list[int]) -> int:
    options = {"scale": 2, "colour": 0}
    return gather(*[1] + xs, **options)

# expect: abort division-by-zero
# witness: gathered_by_zero()
def gathered_by_zero() -> int:
    options = {"scale": 0, "colour": 0}
    return gather(*[1, 2], **options)

# expect: abort division-by-zero
# witness: counted_extras()
def counted_extras() -> int:
    options = {"scale": 1, "colour": 0}
    return 1 // (gather(*[0, 5, 5], **options) - 3)

# expect: ok
def forwarded(n: int) -> int:
    return forward(n)

# expect: abort division-by-zero
# witness: forwarded_parts(0)
def forwarded_parts(n: int) -> int:
    return forward(1, n)
