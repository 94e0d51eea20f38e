"""Typesets a small troff-like document from stdin as fixed-width text."""

import sys
from contextlib import contextmanager

ROMAN = [(10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i")]
REQUESTS = {}


class MarkupError(Exception):
    pass


def request(*names):
    def register(method):
        for name in names:
            REQUESTS[name] = method
        return method

    return register


def roman(n):
    text = ""
    for value, letters in ROMAN:
        times, n = divmod(n, value)
        text += letters * times
    return text


def wrap(words, width):
    line = []
    for word in words:
        if line and len(" ".join(line + [word])) > width:
            yield line, False
            line = []
        line.append(word)
    if line:
        yield line, True


def justify(words, width):
    *front, last = words
    if not front:
        return last
    gap, extra = divmod(width - sum(len(w) for w in words), len(front))
    return "".join(w + " " * (gap + (i < extra)) for i, w in enumerate(front)) + last


class Typesetter:
    def __init__(self, lines, width=56):
        self.source = enumerate(lines, 1)
        self.width = width
        self.margin = 2
        self.words = []
        self.output = []
        self.sections = []
        self.strings = {}

    @contextmanager
    def indented(self, by):
        self.flush()
        self.margin += by
        try:
            yield self.margin
        finally:
            self.flush()
            self.margin -= by

    @request("br", "PP")
    def flush(self):
        room = self.width - self.margin
        for words, final in wrap(self.words, room):
            self.output.append(" " * self.margin + (" ".join(words) if final else justify(words, room)))
        self.words.clear()

    @request("SH")
    def heading(self, *words):
        self.flush()
        title = " ".join(words)
        self.sections.append((title.title(), len(self.output) + 2))
        self.output += ["", "%d. %s" % (len(self.sections), title.upper())]

    @request("ds")
    def define(self, name, *words):
        self.strings[name] = " ".join(words)

    @request("RS")
    def inset(self, amount="4"):
        try:
            by = int(amount)
        except ValueError as err:
            raise MarkupError("bad indent %r" % amount) from err
        with self.indented(by):
            self.run(until=".RE")

    @request("nf")
    def verbatim(self):
        with self.indented(2) as margin:
            for _, line in self.source:
                if line == ".fi":
                    break
                self.output.append(" " * margin + line)

    def feed(self, line):
        if line.startswith("."):
            name, *args = line[1:].split()
            if name not in REQUESTS:
                raise MarkupError("unknown request ." + name)
            REQUESTS[name](self, *args)
        else:
            try:
                self.words.extend(line.format(**self.strings).split())
            except KeyError as err:
                raise MarkupError("undefined string %s" % err) from None

    def run(self, until=None):
        for number, line in self.source:
            if line == until:
                return
            try:
                self.feed(line)
            except MarkupError as err:
                cause = " (%s)" % type(err.__cause__).__name__ if err.__cause__ else ""
                print("warning: line %d: %s%s" % (number, err, cause))
        self.flush()


if __name__ == "__main__":
    page = Typesetter(sys.stdin.read().splitlines())
    page.run()
    for index, (title, at) in enumerate(page.sections, 1):
        print(f"{roman(index):>4}  {title:.<{page.width - 9}}{at:3}")
    print(*page.output, sep="\n")
