"""A cached generator is exhausted on the second call."""
import functools
from typing import Iterator

@functools.cache
def it(n: int) -> Iterator[int]:
    yield n

# expect: abort stop-iteration
# witness: twice()
def twice() -> int:
    next(it(1))
    return next(it(1))

# expect: ok
def spent() -> None:
    list(it(2))
    assert not list(it(2))
