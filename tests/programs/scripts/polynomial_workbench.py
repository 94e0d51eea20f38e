"""Polynomial arithmetic, used to build Chebyshev polynomials and to find roots."""

import operator
from functools import reduce
from itertools import islice, zip_longest


class Poly:
    variable = "x"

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

    def __bool__(self):
        return bool(self.terms)

    def __eq__(self, other):
        return self.terms == Poly.lift(other).terms

    def __hash__(self):
        return hash(self.terms)

    def __neg__(self):
        return Poly(*[-c for c in self.terms])

    def __add__(self, other):
        return Poly(*[a + b for a, b in zip_longest(self.terms, Poly.lift(other).terms, fillvalue=0)])

    def __sub__(self, other):
        return self + -other

    def __mul__(self, other):
        other = Poly.lift(other)
        result = [0] * (len(self.terms) + len(other.terms))
        for i, a in enumerate(self.terms):
            for j, b in enumerate(other.terms):
                result[i + j] += a * b
        return Poly(*result)

    __radd__ = __add__
    __rmul__ = __mul__

    def __pow__(self, power):
        return reduce(operator.mul, [self] * power, Poly(1))

    def __divmod__(self, divisor):
        if not divisor or divisor.terms[-1] != 1:
            raise ArithmeticError("cannot divide by %s: it is not monic" % divisor)
        quotient, rest = Poly(), self
        while rest.degree >= divisor.degree:
            step = rest.terms[-1] * Poly(0, 1) ** (rest.degree - divisor.degree)
            quotient += step
            rest -= step * divisor
        return quotient, rest

    def __call__(self, x):
        value = 0
        for c in reversed(self.terms):
            value = value * x + c
        return value

    def derivative(self):
        return Poly(*[power * c for power, c in enumerate(self.terms)][1:])

    def __repr__(self):
        return "Poly(%s)" % ", ".join(map(str, self.terms))

    def __str__(self):
        words = []
        for power in range(self.degree, -1, -1):
            c = self.terms[power]
            if c:
                size = "" if abs(c) == 1 and power else str(abs(c))
                unit = {0: "", 1: self.variable}.get(power, "%s^%d" % (self.variable, power))
                words += ["-" if c < 0 else "+", size + unit]
        return " ".join(words).removeprefix("+ ") or "0"


def chebyshev():
    previous, current = Poly(1), Poly(0, 1)
    while True:
        yield previous
        previous, current = current, Poly(0, 2) * current - previous


def newton(poly, guess, tolerance=1e-12):
    slope = poly.derivative()
    for _ in range(60):
        step = poly(guess) / slope(guess)
        guess -= step
        if abs(step) < tolerance:
            return guess
    return None


def main():
    x = Poly(0, 1)
    family = list(islice(chebyshev(), 7))
    names = {poly: "T%d" % n for n, poly in enumerate(family)}
    for poly, name in names.items():
        print(name, "=", poly)
    print("T2 of T3 is", names[family[2](family[3])])
    cubic = (x - 1) * (x + 2) * (2 * x - 7)
    print(cubic, "has values", [cubic(n) for n in range(-2, 5)])
    print("sum:", sum((x + 1) ** n for n in range(5)))
    for divisor in [x - 1, x**2 + 1, 3 * x]:
        try:
            print("over", divisor, "gives", divmod(cubic, divisor))
        except ArithmeticError as error:
            print(error)
    for poly, guess in [(cubic, 5.0), (family[5], 1.0), (x**2 + 1, 0.3), (x**2 - 2, 0.0)]:
        try:
            root = newton(poly, guess)
        except ZeroDivisionError:
            print("{}: flat at {}".format(poly, guess))
        else:
            print("{}: {}".format(poly, "no root found" if root is None else format(root, ".10f")))


if __name__ == "__main__":
    main()
