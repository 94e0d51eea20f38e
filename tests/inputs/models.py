"""Reaches each builtin with a contract that only `verify` has, for crates/silu/tests/library_contracts.rs."""
import itertools
import math
from collections import OrderedDict
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path


def with_bytes(data: bytes, text: str, n: int) -> None:
    print(bytes([n]), data.hex(), bytes.fromhex(text), n.to_bytes(n, "little"), int.from_bytes(data, "big"))


def with_dates(day: date, text: str) -> None:
    print((day + timedelta(1)).isoformat(), date.fromisoformat(text), datetime.strptime(text, text))


def with_decimals(text: str, price: Decimal) -> None:
    print(Decimal(text) / price, price * price, f"{price:.2f}")


def with_selections(numbers: list[int], words: list[str], reals: list[float], n: int) -> None:
    print(list(itertools.combinations(numbers, n)), list(itertools.permutations(words, n)))
    print(list(itertools.combinations_with_replacement(reals, n)))


def with_order(by_number: OrderedDict[int, str], by_word: OrderedDict[str, float]) -> None:
    by_number.move_to_end(0, last=False)
    by_word.move_to_end("", last=False)


def with_paths(text: str, other: Path) -> None:
    path = Path(text)
    print(path.parts, path.name, path.relative_to(other), path.parents[1], path.parent, len(path.parents))


def with_logarithms(n: int) -> None:
    print(math.log(n))


def stepped_slices(items: list[int], new: list[int], step: int) -> None:
    items[::step] = new
    del items[::step]
