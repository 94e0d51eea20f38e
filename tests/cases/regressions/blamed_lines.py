"""Failures that CPython reports at another line than that of the failing expression."""
from collections.abc import Iterator

# expect: abort assertion
# witness: check_name("")
def check_name(name: str) -> None:
    assert (
        name.startswith("a")
    ), "bad name"

# expect: abort assertion
# witness: check_range(0)
def check_range(n: int) -> None:
    assert (
        n > 0
        and n < 10
    )

class Registry:
    def __init__(self) -> None:
        self.items = {"a": 1}

    def __iter__(self) -> Iterator[str]:
        return iter(self.items)

    # expect: abort iteration
    # witness: Registry().purge()
    def purge(self) -> None:
        for key in self:
            self.items.pop(key, None)

    # expect: ok
    def purge_copy(self) -> None:
        for key in list(self):
            self.items.pop(key, None)
