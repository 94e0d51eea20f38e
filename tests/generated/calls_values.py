"""The arguments that `$name` stands for in a template of `calls_table.py`."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

IMPORTS = {
    "bisect": "import bisect",
    "copy": "import copy",
    "datetime": "import datetime",
    "decimal": "import decimal",
    "functools": "import functools",
    "heapq": "import heapq",
    "html": "import html",
    "itertools": "import itertools",
    "json": "import json",
    "math": "import math",
    "operator": "import operator",
    "os": "import os",
    "random": "import random",
    "re": "import re",
    "statistics": "import statistics",
    "string": "import string",
    **{name: f"from collections import {name}" for name in ("Counter", "OrderedDict", "defaultdict", "deque")},
    **{name: f"from datetime import {name}" for name in ("date", "time", "timedelta", "timezone")},
    **{name: f"from pathlib import {name}" for name in ("Path", "PurePath", "PurePosixPath")},
    "Decimal": "from decimal import Decimal",
    "Fraction": "from fractions import Fraction",
}


@dataclass(frozen=True)
class Value:
    source: str
    annotation: str = ""
    """Empty for what is never a parameter, such as a lambda."""


def typed(annotation: str, *sources: object) -> list[Value]:
    return [Value(str(source), annotation) for source in sources]


def texts(*values: str | bytes) -> list[Value]:
    return [Value(ascii(value), type(value).__name__) for value in values]


def written(*sources: str) -> list[Value]:
    return typed("", *sources)


def made(name: str, *arguments: str) -> list[Value]:
    return typed(name, *(f"{name}({each})" for each in arguments))


NAN, INF = 'float("nan")', "1e999"
NONE = typed("int | None", None)
BOOLS = typed("bool", True, False)
SMALL = typed("int", 0, 0, 1, 1, -1, 2, 2, -2, 3, -3, 4, 5, -7, 10)
HUGE = typed("int", 2**31, 2**53 + 1, 2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 10**30, -(10**30), "10**400")
INTS = SMALL * 2 + typed("int", 12, 100, 127, 128, -128, -129, 255, 256, 1000, 65536, -1500) + BOOLS + HUGE
SIZES = SMALL * 3 + BOOLS + typed("int", 2**63, -(2**63) - 1)
FLOATS = typed("float", 0.0, -0.0, 1.0, -1.0, 0.5, -0.5, 1.5, 2.5, -2.5, 2.0, 3.0, 0.1, 2.675, 1e-7, 100.0, 710.0)
FLOATS += typed("float", 1e16, 1e22, 1e200, 1.7e308, -1.7e308, 5e-324, -1e-200, NAN, NAN, INF, f"-{INF}")
WORDS = texts("", "", "a", "b", "ab", "aa", "A", " ", ",", "é", "1")
STRINGS = WORDS + texts("abab", "aaa", "a,b,,c", " a  b ", "a\nb\r\n\r", "\x1ca\x85b\u2028", "\xa0a\u3000", "Ab cD")
STRINGS += texts(
    "ß", "ΑΣ", "aΣ.b", "ǅa", "İ", "ﬁ", "٣", "²", "½", "一", "-12", "+", "_a1", "it's", "\"'\\", "\0", "a\tb"
)
STRINGS += texts("😀", "\x7f", "\v\f", "ª", "Ⅷ", "ⓐ")
NUMERALS = texts("", " ", "0", "-0", "12", " 12\n", "+3", "-7", "--1", "1_000", "1__0", "_1", "1_", "007", "٣", "²")
NUMERALS += texts("\xa01", "\x1c1", "1\0", "0x1f", "0b1", "0o7", "ff", "z", "1.5", "-.5", "5.", ".", "1.50", "1e3")
NUMERALS += texts("1E-2", "1e", "e1", "1e400", "1e-400", "nan", "-NaN", "snan", "nan1", "inf", "-Infinity", "infinit")
NUMERALS += texts(
    "1/2", "-3/6", "1/0", "0/0", "1/-2", "1 /2", "/2", "1/", "1.5/2", "1 2", "1,5", "1_0.5", "１.５", "İnf"
)
NUMERALS += texts("0.0000000001", "9" * 30, "1e99999999999999999999", "- 1", "+-1")
PIECES = texts(b"", b"a", b"b", b"ab", b",", b" ", b"\xff", b"\0")
BYTES = PIECES + texts(b"abab", b"a,b,,c", b" a  b ", b"\x1ca\x85b\xa0", b"a\vb\fc\r\n", b"Ab\xe9\xc9", b"12", b"-1.5")
BYTES += texts(b"\xc3\xa9", b"\xc3", b"\xed\xa0\x80", b"\x80\0", b"\xb2", b"'\"\\", b"\x1c1", b"\x7f", b"\xef\xbb\xbf1")
PATH_TEXTS = texts("", ".", "..", "/", "//", "///", "a", "a/", "/a", "//a", "a/b", "a//b/", "./a", "a/.", "a/..", "b")
PATH_TEXTS += texts(
    "a.txt", "a/b.tar.gz", ".rc", "a.", "..a", "a..b", ".a.b", "a.b/c", "/a/b", ".txt", "./", "é\0", " "
)
DECIMALS = made("Decimal", "0", "1", "-1", "2", "3", "-7", "10", "10**27", "10**28 + 1", "-(10**40)")
DECIMALS += made("Decimal", *map(repr, "-0 0.5 -0.5 1.5 2.5 -2.5 0.1 0.01 1.00 0.10 2.675 0.000000001 1E+2".split()))
DECIMALS += made("Decimal", *map(repr, "1e-10 -1e-10 1e-30 1e30 9e999999 1e-999999 NaN sNaN inf -inf".split()))
DECIMALS += made("Decimal", *map(repr, "0.9999999999999999999999999999999 999999999999999999.999999999".split()))
FRACTIONS = made("Fraction", "0", "1", "-1", "2", "1, 2", "-1, 2", "3, 2", "5, 2", "2, -6", "7, 3", "4, 2", "1, 10")
FRACTIONS += made("Fraction", "10**400", "1, 10**400", "2**53 + 1")
DAYS = ["1, 1, 1", "9999, 12, 31", "2024, 2, 29", "2023, 2, 28", "1900, 3, 1", "2000, 12, 31", "2024, 1, 31"]
CLOCKS = ["0, 0", "23, 59, 59, 999999", "12, 30", "0, 0, 0, 1", "12, 30, tzinfo=timezone.utc"]
CLOCKS += ["13, 30, tzinfo=timezone(timedelta(hours=1))"]
DURATIONS = made("timedelta", "0", "1", "-1", "0, 1", "0, 0, 1", "0, 0, -1", "0, 0, 3", "365", "1, 43200", "0, -90")
DURATIONS += made("timedelta", "999999999", "-999999999", "999999999, 86399, 999999", "3652058")
PATTERNS = [r"a", r"", r"a*", r"a*?", r"(a)|(b)", r"(a)(b)?", r"\d+", r"(\d+)", r"(-?\d+)\.?(\d*)", r"\s+", r"(\w+)"]
PATTERNS += [r"^a", r"b$", r"\b", r"(,)", r"[^a]", r".", r"(?i)A", r"(?P<x>a+)", r"(?=(ab))a", r"(?<=(a))b", r"(a*)*"]
PATTERNS += [
    r"(a)\1",
    r"(?m)^.",
    r"([0-9a-f]{2})",
    r"(\S+) +(\S+)",
    r"a|ab",
    r"(?:(a)|b)+",
    r"(",
    r"a{2,1}",
    r"(\d\s?)",
]
SPECS = ["", "d", "5", "<5", "^6", "*>4", "05", "=+6", "+", " ", ",", "_", "08,", "x", "#X", "#010_b", "o", "c", "n"]
SPECS += [
    "s",
    ".1",
    ".0",
    ".2f",
    ",.2f",
    ".0f",
    "e",
    ".0e",
    "#.0f",
    "g",
    ".3G",
    "%",
    ".1%",
    "z.1f",
    "F",
    ".",
    "q",
    ",x",
]
SPECS += ["<05", "٥", "%Y", "10.3s", "+.2e", ",_"]

POOLS: dict[str, list[Value]] = {
    "bool": BOOLS * 3 + typed("int", 0, 2),
    "small": SMALL,
    "int": INTS,
    "size": SIZES,
    "index": SMALL * 3 + BOOLS + HUGE[2:6],
    "bound": SMALL * 3 + NONE * 8 + BOOLS + HUGE[2:6],
    "code": typed("int", -1, 0, 65, 233, 0xD800, 0xFFFF, 0x10FFFF, 0x110000, 2**31, 2**63) + BOOLS,
    "base": typed("int", 0, 1, 2, 8, 10, 16, 36, 37, -1, 2**63),
    "float": FLOATS,
    "real": FLOATS * 2 + SMALL + BOOLS + HUGE,
    "word": WORDS,
    "str": STRINGS,
    "numeral": NUMERALS,
    "piece": PIECES,
    "bytes": BYTES,
    "hex": texts("", "0", "00", "fF", "a b", "ab cd", " ab\n", "zz", "٣٣", "0x", "ab\x1c", "+1", "1_", "abc", "ab "),
    "order": texts("big", "little", "big", "little", "", "BIG"),
    "encoding": texts("utf-8", "utf8", "UTF-8", "ascii", "ascii", "latin-1", "iso-8859-1", "utf-16", "none"),
    "errors": texts("strict", "replace", "ignore", "backslashreplace", "surrogateescape", "none"),
    "json": texts("", "1", "-0", "1.5", "NaN", "null", "true", '"a"', "[1, 2]", '{"a": 1}', "[1,]", "01", " 1 ", "٣")
    + texts(b"", b"1", b"[", b"\xff", b"1\0", '"\t"', "\ufeff1", "1e999", "-", '"\\u00e9"', '"\\x"'),
    "spec": texts(*SPECS),
    "percent": written(*map(repr, ["%s", "%r", "%d", "%5.1f", "%x", "%c", "%-4s|", "%03d", "%%", "%", "%s %s", "%e"])),
    "braces": written(*map(repr, ["{}", "{0}{0}", "{1}", "{!r:>5}", "{:d}", "{x}", "{{}}", "{", "{}{0}", "{:.1f}"])),
    "pathtext": PATH_TEXTS,
    "path": [path for name in ("Path", "PurePosixPath") for path in made(name, *(it.source for it in PATH_TEXTS))],
    "decimal": DECIMALS,
    "unit": made("Decimal", *map(repr, "1 0.1 0.01 0.010 1.00 0.0001 0.05 10 1E+1 0 1e-27 NaN sNaN inf".split())),
    "rounding": texts("ROUND_HALF_UP", "ROUND_DOWN", "ROUND_CEILING", "ROUND_FLOOR", "ROUND_UP", "up")
    + written("None", "decimal.ROUND_UP", "decimal.ROUND_HALF_EVEN"),
    "fraction": FRACTIONS,
    "year": typed("int", 0, 1, 1900, 2000, 2023, 2024, 2024, 9999, 10000, -1, 2**31) + BOOLS[:1],
    "month": typed("int", 0, 1, 2, 2, 2, 4, 12, 13, -(2**31) - 1) + BOOLS[:1],
    "day": typed("int", 0, 1, 1, 28, 29, 30, 31, 32, 2**63) + BOOLS[:1],
    "tick": typed("int", 0, 0, 1, 12, 23, 24, 59, 60, -1, 999999, 1000000, 2**31) + BOOLS[:1],
    "ordinal": typed("int", 0, 1, -1, 59, 60, 365, 366, 146097, 738945, 3652059, 3652060, 2**31, 2**63),
    "date": made("date", *DAYS),
    "time": made("time", *CLOCKS),
    "moment": made("datetime.datetime", *(f"{day}, {clock}" for day in DAYS[:4] for clock in CLOCKS)),
    "duration": DURATIONS,
    "zone": written("None", "timezone.utc", "timezone(timedelta(hours=-5))", "True", "0"),
    "datetext": texts(
        "", "2024-02-29", "2023-02-29", "0000-01-01", "20240229", "2024-W01-1", "2024W01", "2024-2-9", "x"
    )
    + texts("2024-02-29T12:30", "2024-02-29 12:30:00+01:00", "٢٠٢٤-02-29", " 2024-02-29", "12:30", "+0100", "2024"),
    "dateformat": texts("%Y-%m-%d", "%Y-%m-%d", "", "%Y", "%H:%M", "%z", "%%z", "%%Y", "%Q", "%", "%Y%Y", "\0", "%A"),
    "pattern": written(*map(repr, PATTERNS)),
    "subject": STRINGS[:19] + texts("12", "a1.5", "-3.", "٣", "ba", "b\n", "ff 10", "1\x1c"),
    "replacement": texts("", "x", r"\1", r"\g<0>", r"\g<x>", r"\n", "\\", r"\q", r"\3")
    + written("lambda m: m.group() * 2", "lambda m: m.group(1)", "lambda m: 1"),
    "group": written("0", "1", "1", "2", "3", "-1", "'x'", "True"),
    "key": written("None", "lambda v: v", "lambda v: 0", "lambda v: -v", "str", "len", "abs", "bool", "lambda v: v[0]"),
    "test": written("None", "bool", "lambda v: v", "lambda v: not v", "lambda v: v > 1", "lambda v: 1 // v"),
    "binary": written(
        "operator.add", "operator.mul", "max", "lambda u, v: v", "lambda u, v: u - v", "operator.truediv"
    ),
    "class": written("int", "float", "bool", "str", "bytes", "list", "tuple", "dict", "object", "(int, str)", "date"),
}
POOLS["pathlike"] = POOLS["path"] + PATH_TEXTS * 2
POOLS["number"] = POOLS["real"] + DECIMALS + FRACTIONS * 2
ODD = NONE * 4 + written("None", "()", "len") + SMALL[1:5] + BOOLS + texts("", "a", "1", b"a") + FLOATS[:5]
ODD += typed("list[int]", [], [1]) + typed("list[str]", ["a"]) + typed("tuple[int, int]", (1, 2))
ODD += typed("dict[int, int]", {1: 2}) + typed("set[int]", {1}) + DECIMALS[1:2] + FRACTIONS[4:5] + made("date", DAYS[2])
POOLS["odd"] = ODD
POOLS["any"] = ODD + FLOATS + STRINGS[::3] + HUGE + BYTES[::3] + DECIMALS[::3] + FRACTIONS[::3] + DURATIONS[:3]

ITEMS: dict[str, list[Value]] = {
    "int": typed("int", 0, 1, 1, 2, 3, -1, -4, 255, 2**53 + 1, 10**30),
    "float": typed("float", 0.0, -0.0, 1.0, 1.0, 0.1, 2.5, -1.5, 1.7e308, 5e-324, NAN, INF, f"-{INF}"),
    "int | float": typed("int", 0, 1, 2, -3, 2**53 + 1) + typed("float", 1.0, 0.5, -0.0, 2.0**53),
    "bool": BOOLS,
    "str": WORDS,
    "bytes": PIECES,
    "int | None": typed("int", 0, 1, 2) + NONE,
    "int | str": typed("int", 0, 1) + texts("", "a"),
    "tuple[int, str]": typed("tuple[int, str]", (0, "a"), (0, "b"), (1, ""), (-1, "a")),
    "list[int]": typed("list[int]", [], [0], [0, 1], [1]),
    "Decimal": DECIMALS[:3] + made("Decimal", "'0.5'", "'NaN'"),
    "Fraction": FRACTIONS[:6],
}
ITEM_WEIGHTS = [8, 5, 3, 2, 4, 1, 1, 1, 1, 1, 1, 1]


class Arguments:
    """Draws the arguments of one call. Its containers share one type of item."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.item_type = random.choices(list(ITEMS), ITEM_WEIGHTS)[0]

    def draw(self, name: str) -> Value:
        if name in POOLS:
            return self.random.choice(POOLS[name])
        name, _, item_type = name.partition("_")
        if item_type:
            return self.container(name, self.random.choice(NUMBERS) if item_type == "real" else item_type)
        if name == "item":
            return self.random.choice(ITEMS[self.item_type])
        return self.container(name, self.item_type)

    def container(self, name: str, item: str) -> Value:
        if name in KINDS:
            name = self.random.choice(KINDS[name])
        length = self.random.choice([0, 1, 1, 2, 2, 3, 3, 4, 5])
        items = [value.source for value in self.random.choices(ITEMS[item], k=length)]
        # CPython would walk a larger set in an order of its own.
        listed = ", ".join(items[:1] if name == "single" else items)
        table = "{" + ", ".join(f"{key}: {self.random.choice([1, 1, 2, 3, 0, -1])}" for key in items) + "}"
        forms: dict[str, Callable[[], Value]] = {
            "list": lambda: Value(f"[{listed}]", f"list[{item}]"),
            "tuple": lambda: Value(f"({listed}{',' * (length == 1)})", f"tuple[{item}, ...]"),
            "fixed": lambda: Value(f"({listed}{',' * (length == 1)})", f"tuple[{', '.join([item] * length) or '()'}]"),
            "set": lambda: Value(f"{{{listed}}}" if items else "set()", f"set[{item}]"),
            "single": lambda: forms["set"](),
            "frozenset": lambda: Value(f"frozenset([{listed}])", f"frozenset[{item}]"),
            "dict": lambda: Value(table, f"dict[{item}, int]"),
            "counter": lambda: Value(f"Counter({table})", f"Counter[{item}]"),
            "ordered": lambda: Value(f"OrderedDict({table})", f"OrderedDict[{item}, int]"),
            "defaults": lambda: Value(f"defaultdict(int, {table})", f"defaultdict[{item}, int]"),
            "deque": lambda: Value(f"deque([{listed}], {self.random.choice([None, None, 0, 3])})", f"deque[{item}]"),
            "iterator": lambda: Value(f"iter([{listed}])"),
            "generator": lambda: Value(f"(v for v in [{listed}])"),
            "range": lambda: Value(f"range({self.random.choice(['0', '3', '1, 6, 2', '3, 0, -1', '2, 1'])})"),
            "text": lambda: self.random.choice(WORDS + PIECES),
        }
        return forms[name]()


NUMBERS = ["int", "int", "float", "float", "int | float", "bool"]
KINDS = {
    "sequence": ["list"] * 4 + ["tuple", "fixed", "deque", "range", "text"],
    "iterable": ["list"] * 8 + ["tuple", "fixed", "deque", "range", "text", "dict", "single", "iterator", "generator"],
    "mapping": ["dict"] * 3 + ["counter", "ordered", "defaults"],
    "keys": ["set", "set", "frozenset"],
}
