"""Reads cell definitions from standard input and works them out, reporting circular ones."""

import math
import string
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache


class SheetError(Exception):
    code = "#ERR"


class Circular(SheetError):
    code = "#LOOP"


class BadName(SheetError):
    code = "#NAME"


FUNCTIONS: dict[str, Callable[..., float]] = {
    "sum": lambda *values: math.fsum(values),
    "mean": lambda *values: sum(values) / len(values),
    "times": lambda *values: math.prod(values),
    "ratio": lambda top, bottom: top / bottom,
    "max": max,
}


@lru_cache(maxsize=128)
def expand(reference: str) -> tuple[str, ...]:
    first, colon, last = reference.partition(":")
    if not colon:
        return (first,)
    columns = [letter for letter in string.ascii_uppercase if first[0] <= letter <= last[0]]
    return tuple(f"{column}{row}" for column in columns for row in range(int(first[1:]), int(last[1:]) + 1))


class Sheet:
    def __init__(self) -> None:
        self.formulas: dict[str, list[str]] = {}
        self.trail: list[str] = []
        self.failed_frames = 0

    @contextmanager
    def visiting(self, name: str) -> Iterator[None]:
        if name in self.trail:
            raise Circular(" -> ".join([*self.trail, name]))
        self.trail.append(name)
        try:
            yield
        except SheetError:
            self.failed_frames += 1
            raise
        finally:
            self.trail.pop()

    def __getitem__(self, name: str) -> float:
        if name[0] in string.digits:
            return float(name)
        if name not in self.formulas:
            raise BadName(f"{name} is empty")
        with self.visiting(name):
            head, *rest = self.formulas[name]
            if not rest:
                return self[head]
            if head not in FUNCTIONS:
                raise BadName(f"no function {head!r}")
            try:
                return FUNCTIONS[head](*(self[cell] for reference in rest for cell in expand(reference)))
            except ArithmeticError as error:
                raise SheetError(f"in {name}: {error}") from error


def main() -> None:
    sheet = Sheet()
    for line in sys.stdin:
        name, _, formula = line.partition("=")
        if formula:
            sheet.formulas[name.strip()] = formula.split()
    for name in sorted(sheet.formulas):
        try:
            print("%-3s %10.2f" % (name, sheet[name]))
        except SheetError as error:
            print("%-3s %10s  %s" % (name, error.code, error))
    print(sheet.failed_frames, "evaluations abandoned,", expand.cache_info().hits, "references reused")


if __name__ == "__main__":
    main()
