"""Interpreter for a Logo-like plotter language. The program comes on stdin."""

import math
import sys
from collections import ChainMap


class LogoError(Exception):
    def __init__(self, message):
        super().__init__(message)
        self.trail = []


class Stop(Exception):
    """Leaves the current procedure."""


def read_block(tokens):
    block = []
    for token in tokens:
        if token == "]":
            break
        block.append(read_block(tokens) if token == "[" else token)
    return block


class Plotter:
    def __init__(self):
        self.x = self.y = self.angle = 0
        self.pen = "#"
        self.marks = {}

    def move(self, distance):
        dx, dy = math.cos(math.radians(self.angle)), math.sin(math.radians(self.angle))
        for _ in range(int(distance)):
            self.x += dx
            self.y += dy
            if self.pen is not None:
                self.marks[round(self.x), round(self.y)] = self.pen

    def rows(self):
        xs, ys = zip(*self.marks)
        for y in range(max(ys), min(ys) - 1, -1):
            yield " ".join(self.marks.get((x, y), " ") for x in range(min(xs), max(xs) + 1)).rstrip()


class Interpreter:
    def __init__(self):
        self.plotter = Plotter()
        self.procedures = {}
        self.scope = ChainMap()

    def value(self, words):
        word = next(words)
        if word in ("+", "-", "*", "<"):
            a, b = self.value(words), self.value(words)
            return {"+": a + b, "-": a - b, "*": a * b, "<": a < b}[word]
        try:
            return self.scope[word[1:]] if word[0] == ":" else int(word)
        except (KeyError, ValueError):
            raise LogoError("%s has no value" % word)

    def run(self, block):
        words = iter(block)
        for word in words:
            handler = getattr(self, "do_" + word, None)
            if handler:
                handler(words)
            elif word in self.procedures:
                self.call(word, words)
            else:
                raise LogoError("I don't know how to " + word)

    def call(self, name, words):
        params, body = self.procedures[name]
        self.scope = self.scope.new_child({p: self.value(words) for p in params})
        try:
            self.run(body)
        except Stop:
            pass
        except LogoError as error:
            error.trail.append(name)
            raise
        finally:
            self.scope = self.scope.parents

    def do_to(self, words):
        name = next(words)
        self.procedures[name] = next(words), next(words)

    def do_repeat(self, words):
        times, body = self.value(words), next(words)
        for _ in range(times):
            self.run(body)

    def do_if(self, words):
        test, body = self.value(words), next(words)
        if test:
            self.run(body)

    def do_stop(self, words):
        raise Stop

    def do_forward(self, words):
        self.plotter.move(self.value(words))

    def do_left(self, words):
        self.plotter.angle = (self.plotter.angle + self.value(words)) % 360

    def do_pen(self, words):
        ink = next(words)
        self.plotter.pen = None if ink == "up" else ink

    def do_print(self, words):
        print(self.value(words))

    def do_show(self, words):
        for row in self.plotter.rows():
            print(row)
        self.plotter = Plotter()


def main():
    logo = Interpreter()
    while line := sys.stdin.readline():
        source = line.split(";")[0].replace("[", " [ ").replace("]", " ] ")
        try:
            logo.run(read_block(iter(source.lower().split())))
        except LogoError as error:
            print("error:", error, *("in " + name for name in error.trail))
        except StopIteration:
            print("error: not enough inputs in", repr(line.strip()))


main()
