from __future__ import annotations
import itertools


# expect: abort assertion
# witness: f()
def f() -> None:
    it = iter([1, 1, 2, 3])
    next(itertools.groupby(it))
    assert len(list(it)) < 3
