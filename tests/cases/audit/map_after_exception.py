from __future__ import annotations


# expect: abort assertion
# witness: f()
def f() -> None:
    it = map(int, ["a", "1"])
    try:
        list(it)
    except ValueError:
        pass
    assert not list(it)
