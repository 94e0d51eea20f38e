#!/usr/bin/env python3
"""Compiles random loops that index and count near their limits, and holds each result and abort against CPython's.

    loops.py --silu target/release/silu --seed 1 --functions 100 [--prove]

These are the loops that the compiler guards, copies and makes branch-free. Exits 1 on a difference.
"""

import argparse
import ast
import random
import subprocess
import sys
import tempfile
import traceback
from pathlib import Path

CALLS_EACH = 24
MOST = 2**63 - 1
PRELUDE = """\
import sys


class Box:
    def __init__(self, items: list[int]) -> None:
        self.items = items
        self.offset = 1


def shorten(items: list[int]) -> None:
    if len(items) > 9:
        items.pop()

"""
OPENING = """\
def {name}(size: int, n: int, k: int, total: int, is_wide: bool) -> int:
    xs = [at * 5 % 7 for at in range(size)]
    ys = xs if k == 2 else [at % 3 for at in range(size + 2)]
    rows, box = [xs, ys, xs[1:]], Box(ys)
    text = ("abé" if is_wide else "aba") * (size // 3 + 1)
    j = 0
"""
HEADS = [
    "for i in range(n):",
    "for i in range(n):",
    "for i in range(1, n - 1):",
    "for i in range(k, n):",
    "for i in range(0, n, 3):",
    "for i in range(0, n, k):",
    "for i in range(n - 1, -1, -1):",
    "for i in range(n, k, -2):",
    "for i in reversed(range(n)):",
    "for i, item in enumerate(xs):",
    "for i, (item, char) in enumerate(zip(ys, text)):",
    "for i, item in enumerate([3, 1, 4]):",
    "for i in range(total - n, total):",
    "i = k\n    while i < n:\n        i += 1",
    "i = n\n    while i >= k:\n        i -= 2",
    "i = 0\n    while i < n:\n        i += 1\n        if xs[0] > i:\n            i += 2",
]
INDEXES = ["i"] * 10 + [
    *["i + 1", "i - 1", "i + k", "n - 1 - i", "2 * i", "i // 2", "i >> 1", "i * k", "i + i - n", "-i", "i * i // n"],
    *["j", "j", "k", "-1", "i + j", "i + box.offset", "i % 4", "i // k", "xs[i]"],
]


class Loops:
    def __init__(self, chance: random.Random) -> None:
        self.pick = chance.choice

    def cell(self) -> str:
        items = self.pick(["xs", "xs", "ys", "ys", "box.items", "rows[k]", "rows[1]"])
        return f"{items}[{self.pick(INDEXES)}]"

    def value(self) -> str:
        return self.pick([self.cell(), self.cell(), "i", "1", f"ord(text[{self.pick(INDEXES)}])"])

    def condition(self) -> str:
        char = f"text[{self.pick(INDEXES)}]"
        return self.pick([f"{self.cell()} > 2", f"{char} == 'a'", f"{char}.isalpha()", "i > 0", "i + 1 < n", "k > 1"])

    def simple(self) -> str:
        usual = [f"total += {self.value()}", f"{self.cell()} = {self.value()}", "total += 1", "j += 1"]
        rare = [
            *["j += 2", "j -= 1", "j += k", "total -= k", "total = 3 * total + 1", "k = k % 2 + 1"],
            *["shorten(xs)", "ys = xs", "rows[1] = xs", "box.items = xs[:5]", "box.offset += 1", "text = text[1:]"],
            f"total = total + i if {self.condition()} else total - 2 * k",
        ]
        return self.pick(usual * 7 + rare)

    def statement(self) -> list[str]:
        branch = [f"if {self.condition()}:", f"    {self.simple()}"]
        jump = [f"if {self.condition()}:", f"    {self.pick(['continue', 'continue', 'break'])}"]
        return self.pick([[self.simple()]] * 4 + [branch, branch, [*branch, "else:", f"    {self.simple()}"], jump])

    def function(self, name: str) -> str:
        body = [f"        {line}\n" for _ in range(self.pick([1, 2, 2, 3])) for line in self.statement()]
        ending = "    return total % 1009 + j + sum(at * x % 1009 for at, x in enumerate(xs + ys) if -999 < x < 999)\n"
        return f"{OPENING.format(name=name)}    {self.pick(HEADS)}\n{''.join(body)}{ending}"

    def arguments(self) -> list[int]:
        size = self.pick([0, 1, 12, 12, 13, 40, 40])
        n = self.pick([size, size, size - 1, size - 2, size + 1, size // 2, size // 2 + 1, size // 3, 0])
        total = self.pick([0, 0, 0, 5, MOST - size, MOST - size // 2, MOST - 1, -MOST + size])
        return [size, n, self.pick([0, 1, 1, 2, 2, 3, -1]), total, self.pick([0, 0, 0, 1])]


class Narrowed(ast.NodeTransformer):
    """Gives CPython 64-bit ints."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        return ast.copy_location(ast.Call(ast.Name("fit", ast.Load()), [self.generic_visit(node)], []), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.AST]:
        return [
            self.generic_visit(node),
            ast.copy_location(ast.parse(f"fit({ast.unparse(node.target)})").body[0], node),
        ]


def fit(value: object) -> object:
    if isinstance(value, int) and not -MOST - 1 <= value <= MOST:
        raise OverflowError
    return value


def under_cpython(function, arguments: list[int]) -> str:
    try:
        return f"{function(*arguments)}\n"
    except (ArithmeticError, LookupError, ValueError) as error:
        line = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "loops.si"][-1].lineno
        return f"loops.si:{line}: {type(error).__name__}"


def narrowed(source: str) -> dict:
    tree = ast.parse(source)
    for statement in ast.walk(tree := Narrowed().visit(tree)):
        if isinstance(statement, ast.Expr):
            for inner in ast.walk(statement):
                ast.copy_location(inner, statement)
    exec(compile(ast.fix_missing_locations(tree), "loops.si", "exec"), namespace := {"fit": fit})
    return namespace


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--functions", type=int, default=100)
    parser.add_argument("--prove", action="store_true")
    args = parser.parse_args()
    loops = Loops(random.Random(args.seed))
    functions = {f"f{number}": loops.function(f"f{number}") for number in range(args.functions)}
    source = "\n".join([PRELUDE, *functions.values()])
    namespace = narrowed(source)
    source += "\nsize, n, k, total, is_wide = [int(word) for word in sys.argv[2:]]\n"
    source += "".join(
        f"if sys.argv[1] == '{it}':\n    print({it}(size, n, k, total, is_wide > 0))\n" for it in functions
    )

    differences = aborts = 0
    with tempfile.TemporaryDirectory() as folder:
        path, executable = Path(folder, "loops.si"), Path(folder, "loops")
        path.write_text(source, encoding="utf-8")
        subprocess.run([args.silu, "build", *["--prove"] * args.prove, path], cwd=folder, check=True)
        for name, text in functions.items():
            for arguments in (loops.arguments() for _ in range(CALLS_EACH)):
                expected = under_cpython(namespace[name], arguments)
                run = subprocess.run(
                    [executable, name, *map(str, arguments)], capture_output=True, text=True, timeout=60
                )
                aborts += run.returncode != 0
                if not (run.stdout + run.stderr).startswith(expected):
                    differences += 1
                    print(f"{text}{arguments}: {(run.stdout + run.stderr)[:300]!r}, not {expected!r}\n")
                    break
    print(f"{len(functions) * CALLS_EACH} calls, of which {aborts} abort; {differences} functions differ")
    return int(differences > 0)


if __name__ == "__main__":
    sys.exit(main())
