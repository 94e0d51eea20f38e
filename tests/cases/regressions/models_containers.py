# Failures that the models of `bytes`, `itertools`, `random` and `pathlib` missed.
# A function that is `unknown` fails under CPython.
import itertools
import json
import random
from pathlib import PurePosixPath


# expect: ok
def any_bytes_as_json(data: bytes) -> None:
    try:
        json.loads(data)
    except ValueError:
        pass


# expect: abort value
# witness: bytes_that_are_not_text(b"\x80")
def bytes_that_are_not_text(data: bytes) -> None:
    try:
        json.loads(data)
    except json.JSONDecodeError:
        pass


# expect: ok
def repeated_for_ever(n: int) -> None:
    assert next(itertools.repeat(n)) == n


# expect: unknown
def repeated_none_times(n: int) -> int:
    return next(itertools.repeat(n, None))


# expect: ok
def counted_from_int() -> int:
    return next(itertools.count(5))


# expect: unknown
def counted_from_text() -> str:
    return next(itertools.count("a", "b"))


# expect: ok
def sample_of_range() -> list[int]:
    return random.sample(range(5), 2)


# expect: unknown
def sample_of_iterator() -> list[int]:
    return random.sample(iter([1, 2, 3]), 2)


# expect: ok
def grandparent_if_any(path: PurePosixPath) -> str:
    return path.parents[1].name if len(path.parents) > 1 else ""


# expect: abort index
# witness: grandparent(PurePosixPath("a"))
def grandparent(path: PurePosixPath) -> str:
    return path.parents[1].name
