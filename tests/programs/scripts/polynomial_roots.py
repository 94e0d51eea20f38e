"""Polynomial arithmetic, used to build Chebyshev polynomials and find their roots."""

import math
from functools import cache, reduce
from itertools import starmap, zip_longest
from operator import add, mul


class Poly:
    def __init__(self, *coefficients):
        terms = list(coefficients)
        while terms and terms[-1] == 0:
            terms.pop()
        self.terms = tuple(terms)

    @staticmethod
    def lift(value):
        return value if isinstance(value, Poly) else Poly(value)

    @property
    def degree(self):
        return len(self.terms) - 1

    def __add__(self, other):
        return Poly(*starmap(add, zip_longest(self.terms, self.lift(other).terms, fillvalue=0)))

    def __neg__(self):
        return Poly(*[-c for c in self.terms])

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        other = self.lift(other)
        product = [0] * (len(self.terms) + len(other.terms))
        for i, a in enumerate(self.terms):
            for j, b in enumerate(other.terms):
                product[i + j] += a * b
        return Poly(*product)

    __radd__ = __add__
    __rmul__ = __mul__

    def __eq__(self, other):
        return isinstance(other, Poly) and self.terms == other.terms

    def __call__(self, x):
        return reduce(lambda total, c: total * x + c, reversed(self.terms), 0)

    def __str__(self):
        pieces = []
        for power, c in reversed(list(enumerate(self.terms))):
            if c:
                size = "" if abs(c) == 1 and power else str(abs(c))
                pieces.append(("- " if c < 0 else "+ ") + size + ("", "x", "x^%d" % power)[min(power, 2)])
        return " ".join(pieces).removeprefix("+ ") or "0"

    def derivative(self):
        return Poly(*[power * c for power, c in enumerate(self.terms)][1:])


X = Poly(0, 1)


@cache
def chebyshev(n):
    if n < 2:
        return X if n else Poly(1)
    return 2 * X * chebyshev(n - 1) - chebyshev(n - 2)


def newton(poly, guess, tolerance=1e-12):
    slope = poly.derivative()
    for step in range(1, 41):
        change = poly(guess) / slope(guess)
        guess -= change
        if abs(change) < tolerance:
            return guess, step
    raise ArithmeticError("no convergence")


for n in range(7):
    print("T%d = %s" % (n, chebyshev(n)))
print("T2(T3) is T6:", chebyshev(2)(chebyshev(3)) == chebyshev(6), "| T20(3) =", chebyshev(20)(3))
root, steps = newton(chebyshev(5), 1.0)
print("largest root of T5: %.10f in %d steps," % (root, steps), math.isclose(root, math.cos(math.pi / 10)))
cubic = reduce(mul, (X - r for r in (1, -2, 5)))
for poly, start in [(cubic, 9.0), (cubic, -7.0), (X * X + 1, 0.5), (X * X - 4, 0.0), (cubic - cubic, 1.0)]:
    try:
        print("{} from {}: {:.6f} ({} steps)".format(poly, start, *newton(poly, start)))
    except ArithmeticError as error:
        print("{} (degree {}): {}".format(poly, poly.degree, type(error).__name__))
