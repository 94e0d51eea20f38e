from __future__ import annotations


class E(Exception):
    def __len__(self) -> int:
        return 0


# expect: abort assertion
# witness: f()
def f() -> None:
    try:
        raise E()
    except Exception as e:
        assert e
