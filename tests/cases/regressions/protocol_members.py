# A protocol promises only what it declares. Both functions fail on `Zeros()`.

from typing import Protocol


class Reader(Protocol):
    def read(self) -> int: ...


class Zeros:
    def read(self) -> int:
        return 0


# expect: unknown
def misspelt(reader: Reader) -> int:
    return reader.reed()


# expect: unknown
def too_many(reader: Reader) -> int:
    return reader.read(1)
