"""Parses JSON-like documents with parser combinators and prints them again, indented."""

import string
import sys


class NoMatch(Exception):
    def __init__(self, position, wanted):
        super().__init__("expected {} at column {}".format(wanted, position + 1))
        self.position = position


class Parser:
    def __init__(self, function):
        self.run = function

    def __or__(self, other):
        def either(text, at):
            try:
                return self.run(text, at)
            except NoMatch as first:
                if first.position > at:
                    raise
                return other.run(text, at)

        return Parser(either)

    def __rshift__(self, convert):
        def converted(text, at):
            result, at = self.run(text, at)
            return convert(result), at

        return Parser(converted)


def literal(word, result=None):
    @Parser
    def parse(text, at):
        if not text.startswith(word, at):
            raise NoMatch(at, repr(word))
        return result, len(text) - len(text[at + len(word) :].lstrip())

    return parse


def span(allowed, name):
    @Parser
    def parse(text, at):
        end = at
        while end < len(text) and text[end] in allowed:
            end += 1
        if end == at:
            raise NoMatch(at, name)
        return text[at:end], end

    return parse


def sequence(*parsers):
    @Parser
    def parse(text, at):
        results = []
        for parser in parsers:
            result, at = parser.run(text, at)
            results.append(result)
        return results, at

    return parse


def listed(opener, item, closer):
    @Parser
    def parse(text, at):
        _, at = literal(opener).run(text, at)
        items = []
        while not text.startswith(closer, at):
            if items:
                _, at = literal(",").run(text, at)
            result, at = item.run(text, at)
            items.append(result)
        return items, at + 1

    return parse


value = Parser(lambda text, at: anything.run(text, at))
number = span(string.digits + "-.e", "a value") >> (lambda s: int(s) if s.lstrip("-").isdigit() else float(s))
quoted = sequence(literal('"'), span(string.ascii_letters + " ", "letters"), literal('"')) >> (lambda p: p[1])
member = sequence(quoted, literal(":"), value) >> (lambda p: (p[0], p[2]))
constant = literal("true", True) | literal("false", False) | literal("null")
anything = constant | quoted | listed("[", value, "]") | listed("{", member, "}") >> dict | number


def outline(item, label="root", depth=0):
    if isinstance(item, (dict, list)):
        yield "%s%s: %s of %d" % ("  " * depth, label, type(item).__name__, len(item))
        for key, child in item.items() if isinstance(item, dict) else enumerate(item):
            yield from outline(child, key, depth + 1)
    else:
        yield "%s%s = %r" % ("  " * depth, label, item)


for line in sys.stdin:
    try:
        document, _ = value.run(line.strip(), 0)
    except (NoMatch, ValueError) as error:
        print("bad document:", error)
    else:
        print(document)
        print("\n".join(outline(document)))
