from __future__ import annotations
from typing import NamedTuple


class M(NamedTuple):
    a: int

    def __eq__(self, o: object) -> bool:
        return True


# expect: abort assertion
# witness: f()
def f() -> None:
    assert not M(1) != M(2)
