"""Evaluates postfix lines from standard input, with user-defined words."""

import math
import operator
import sys
from collections.abc import Callable
from functools import partial


class CalcError(Exception):
    pass


class StackEmpty(CalcError):
    def __str__(self) -> str:
        return "the stack is empty"


class UnknownWord(CalcError):
    def __init__(self, word: str) -> None:
        super().__init__(f"unknown word {word!r}")
        self.word = word


class Calculator:
    def __init__(self) -> None:
        self.stack: list[float] = []
        self.words: dict[str, Callable[[], None]] = {
            "+": partial(self.binary, operator.add),
            "-": partial(self.binary, operator.sub),
            "*": partial(self.binary, operator.mul),
            "/": partial(self.binary, operator.truediv),
            "sqrt": lambda: self.push(math.sqrt(self.pop())),
            "pi": partial(self.push, math.pi),
            "dup": lambda: self.push(*[self.pop()] * 2),
            "swap": lambda: self.push(self.pop(), self.pop()),
            "clear": self.stack.clear,
        }

    def push(self, *values: float) -> None:
        self.stack.extend(values)

    def pop(self) -> float:
        if not self.stack:
            raise StackEmpty
        return self.stack.pop()

    def binary(self, function: Callable[[float, float], float]) -> None:
        right = self.pop()
        self.push(function(self.pop(), right))

    def run(self, tokens: list[str]) -> None:
        stream = iter(tokens)
        for token in stream:
            if token == ":":
                name = next(stream)
                self.words[name] = partial(self.run, list(stream))
            elif token in self.words:
                try:
                    self.words[token]()
                except (ZeroDivisionError, ValueError) as error:
                    raise CalcError(f"{token} failed") from error
            else:
                try:
                    self.push(float(token))
                except ValueError:
                    raise UnknownWord(token) from None

    def attempt(self, line: str) -> None:
        before = self.stack[:]
        try:
            self.run(line.split())
        except CalcError:
            self.stack[:] = before
            raise


def main() -> None:
    calculator = Calculator()
    unknown: list[str] = []
    for line in sys.stdin:
        print(">", line.strip())
        try:
            calculator.attempt(line)
        except UnknownWord as error:
            unknown.append(error.word)
            print("  error:", error)
        except CalcError as error:
            cause = f" ({error.__cause__})" if error.__cause__ else ""
            print(f"  error: {error}{cause}")
        finally:
            print("  [%s]" % " ".join("%g" % value for value in calculator.stack))
    if unknown:
        sys.stderr.write("never defined: " + ", ".join(unknown) + "\n")


if __name__ == "__main__":
    main()
