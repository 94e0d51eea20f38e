#!/usr/bin/env python3
"""Prints crates/ir/src/unicode14.txt from the tables of the CPython 3.11 that runs it."""

import sys
import unicodedata
from collections.abc import Callable
from itertools import groupby

SCALARS = [code for code in range(0x110000) if not 0xD800 <= code <= 0xDFFF]


def is_cased(char: str) -> bool:
    return char.islower() or char.isupper() or char.istitle()


def is_case_ignorable(char: str) -> bool:
    """CPython shows this property only by looking past such a character when it chooses a final sigma."""
    if is_cased(char):
        return (char + "Σ").lower()[-1] != "ς"
    return ("a" + char + "Σ").lower()[-1] == "ς"


CLASSES: dict[str, Callable[[str], bool]] = {
    "alpha": str.isalpha,
    "alnum": str.isalnum,
    "digit": str.isdigit,
    "decimal": str.isdecimal,
    "space": str.isspace,
    "lower": str.islower,
    "upper": str.isupper,
    "cased": is_cased,
    "case-ignorable": is_case_ignorable,
    "printable": str.isprintable,
}
CASES: dict[str, Callable[[str], str]] = {"to-lower": str.lower, "to-upper": str.upper, "to-title": str.title}


def main() -> None:
    if unicodedata.unidata_version != "14.0.0":
        sys.exit(f"this Python has Unicode {unicodedata.unidata_version}; run the script with CPython 3.11")
    for name, test in CLASSES.items():
        members = [code for code in SCALARS if test(chr(code))]
        runs = [[code for _, code in run] for _, run in groupby(enumerate(members), lambda pair: pair[1] - pair[0])]
        print(name, *(f"{run[0]:x}:{run[-1]:x}" for run in runs))
    for name, convert in CASES.items():
        changes = [(code, text) for code in SCALARS if (text := convert(chr(code))) != chr(code)]
        print(name, *(f"{code:x}:" + ",".join(f"{ord(char):x}" for char in text) for code, text in changes))


if __name__ == "__main__":
    main()
