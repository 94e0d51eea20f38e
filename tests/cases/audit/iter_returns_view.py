"""A view is no iterator."""
from typing import Iterator

class Registry:
    def __init__(self) -> None:
        self.table = {"a": 1}

    def __iter__(self) -> Iterator[int]:
        return self.table.values()

# expect: abort type
# witness: values(Registry())
def values(registry: Registry) -> list[int]:
    return list(registry)
