"""Adds, multiplies and evaluates polynomials, and builds the Chebyshev family."""

import math
import operator
from collections.abc import Iterator
from functools import lru_cache, reduce
from itertools import zip_longest


class Polynomial:
    """Integer coefficients, lowest power first."""

    def __init__(self, *coefficients: int) -> None:
        trimmed = list(coefficients)
        while trimmed and trimmed[-1] == 0:
            trimmed.pop()
        self._terms = tuple(trimmed)

    @property
    def degree(self) -> int:
        return len(self) - 1

    def __len__(self) -> int:
        return len(self._terms)

    def __iter__(self) -> Iterator[int]:
        return iter(self._terms)

    def __getitem__(self, power: int) -> int:
        return self._terms[power] if power < len(self) else 0

    def __contains__(self, power: int) -> bool:
        return self[power] != 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self._terms == other._terms

    def __lt__(self, other: "Polynomial") -> bool:
        return (self.degree, self._terms[::-1]) < (other.degree, other._terms[::-1])

    def __hash__(self) -> int:
        return hash(self._terms)

    def __add__(self, other: "Polynomial") -> "Polynomial":
        return Polynomial(*(a + b for a, b in zip_longest(self, other, fillvalue=0)))

    def __mul__(self, other: "Polynomial") -> "Polynomial":
        product = [0] * (len(self) + len(other))
        for i, a in enumerate(self):
            for j, b in enumerate(other):
                product[i + j] += a * b
        return Polynomial(*product)

    def __call__(self, x: float) -> float:
        return reduce(lambda total, c: total * x + c, reversed(self._terms), 0.0)

    def __repr__(self) -> str:
        return "Polynomial(%s)" % ", ".join(map(str, self))

    def __str__(self) -> str:
        pieces: list[str] = []
        for power in range(self.degree, -1, -1):
            if power in self:
                size = abs(self[power])
                number = "" if size == 1 and power else str(size)
                letter = {0: "", 1: "x"}.get(power, "x^{}".format(power))
                pieces.append(("- " if self[power] < 0 else "+ ") + number + letter)
        return " ".join(pieces).removeprefix("+ ") or "0"

    def derivative(self) -> "Polynomial":
        return Polynomial(*[power * c for power, c in enumerate(self)][1:])


@lru_cache(maxsize=64)
def chebyshev(n: int) -> Polynomial:
    if n < 2:
        return Polynomial(0, 1) if n else Polynomial(1)
    return Polynomial(0, 2) * chebyshev(n - 1) + Polynomial(-1) * chebyshev(n - 2)


def newton(curve: Polynomial, x: float) -> float:
    slope = curve.derivative()
    for _ in range(20):
        x -= curve(x) / slope(x)
    return x


def main() -> None:
    cubic = reduce(operator.mul, [Polynomial(-root, 1) for root in (1, 2, -4)])
    print(cubic, "is", repr(cubic))
    print("values:", [cubic(x) for x in range(-1, 4)])
    print("cancelled:", cubic + Polynomial(-1) * cubic)
    for n in range(2, 8):
        root = newton(chebyshev(n), 1.0)
        agrees = math.isclose(root, math.cos(math.pi / (2 * n)))
        print("T%d = %-32s largest root %.6f %s" % (n, chebyshev(n), root, agrees))
    names = {chebyshev(n): f"T{n}" for n in range(5)}
    print("lookup:", names.get(Polynomial(-1, 0, 2, 0)), names.get(cubic))
    print(sorted({cubic, cubic.derivative(), chebyshev(2), Polynomial(-1, 0, 2), Polynomial(7)}))


if __name__ == "__main__":
    main()
