#!/usr/bin/env python3
"""Edits a copy of a package at random, and holds each cached report of `silu verify` against an uncached one.

    edits.py --silu target/release/silu --seed 1 --edits 100 PACKAGE

Most edits build on the one before. Exits 1 on a difference, and prints the edits that led to it.
"""

import argparse
import ast
import difflib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

# After this many edits the package is put back as it was, before it has lost all its proofs.
EDITS_IN_A_ROW = 6

Edit = Callable[["Source"], None]


class Source:
    """One file's lines, and random places in them. A choice among nothing raises `IndexError`."""

    def __init__(self, path: Path, trees: list[ast.Module], chance: random.Random) -> None:
        self.lines, self.chance = path.read_text(encoding="utf-8").split("\n"), chance
        self.tree, self.trees = ast.parse("\n".join(self.lines)), trees

    def pick(self, kind: Any, test: Callable[[Any], object] = lambda _: True, within: Any = None) -> Any:
        nodes = ast.walk(within or self.tree)
        return self.chance.choice([node for node in nodes if isinstance(node, kind) and test(node)])

    def pick_anywhere(self, kind: Any, test: Callable[[Any], object]) -> Any:
        return self.pick(kind, test, ast.Module(self.trees, []))

    def statement(self) -> ast.stmt:
        """A simple one, in a function."""
        return self.pick(ast.Assign | ast.AugAssign | ast.Return | ast.Expr, within=self.pick(ast.FunctionDef))

    def insert(self, before: ast.stmt, text: str) -> None:
        self.lines.insert(before.lineno - 1, " " * before.col_offset + text)

    def replace(self, node: Any, text: str) -> None:
        first, last = self.lines[node.lineno - 1].encode(), self.lines[node.end_lineno - 1].encode()
        whole = first[: node.col_offset] + text.encode() + last[node.end_col_offset :]
        self.lines[node.lineno - 1 : node.end_lineno] = [whole.decode()]


def change_number(source: Source) -> None:
    source.replace(source.pick(ast.Constant, lambda it: type(it.value) is int), source.chance.choice("00137"))


def change_text(source: Source) -> None:
    source.replace(source.pick(ast.Constant, lambda it: type(it.value) is str and len(it.value) < 9), '"other"')


def negate_test(source: Source) -> None:
    test = source.pick(ast.If | ast.IfExp | ast.While).test
    source.replace(test, f"not ({ast.unparse(test)})")


def drop_statement(source: Source) -> None:
    source.replace(source.statement(), "pass")


def add_comment(source: Source) -> None:
    source.insert(source.pick(ast.stmt), "# A remark.\n")


def add_ignore(source: Source) -> None:
    source.lines[source.pick(ast.BinOp | ast.Subscript).lineno - 1] += "  # silu: ignore"


def store_field(source: Source) -> None:
    field = source.pick_anywhere(ast.Attribute, lambda it: isinstance(it.ctx, ast.Store)).attr
    function = source.pick(ast.FunctionDef, lambda it: it.args.args)
    change = source.chance.choice([" = 0", " = None", ".clear()", ".append(0)"])
    source.insert(function.body[-1], f"{function.args.args[0].arg}.{field}{change}")


def change_global(source: Source) -> None:
    name = source.pick(ast.Name, lambda it: it.id.isupper()).id
    change = source.chance.choice(["{0}.clear()", "global {0}; {0} = 0", "globals()['{0}'] = 0", "print({0})"])
    source.insert(source.pick(ast.FunctionDef).body[0], change.format(name))


def reflect(source: Source) -> None:
    function = source.pick(ast.FunctionDef, lambda it: it.args.args)
    source.insert(function.body[-1], f"setattr({function.args.args[0].arg}, input(), 0)")


def call_private(source: Source) -> None:
    callee = source.pick(ast.FunctionDef, lambda it: it.name.startswith("_") and not it.name.endswith("__"))
    source.insert(source.statement(), f"{callee.name}({', '.join('0' for _ in callee.args.args)})")


def add_subclass(source: Source) -> None:
    base = source.pick_anywhere(ast.ClassDef, lambda it: it.name in "\n".join(source.lines))
    method = source.pick(ast.FunctionDef, within=base)
    header = f"def {method.name}({ast.unparse(method.args)}) -> int:"
    source.lines += [f"class Sub{len(source.lines)}({base.name}):", f"    {header}", "        return 0", ""]


def add_function(source: Source) -> None:
    source.insert(
        source.pick(ast.FunctionDef, lambda it: not it.decorator_list), "def added(n: int = 1) -> int: return 1 // n"
    )


def change_annotation(source: Source) -> None:
    annotation = source.pick(ast.arg, lambda it: it.annotation).annotation
    source.replace(annotation, f"{ast.unparse(annotation)} | None")


EDITS: list[Edit] = [
    *[change_number] * 3,
    change_text,
    negate_test,
    drop_statement,
    add_comment,
    add_ignore,
    store_field,
    change_global,
    reflect,
    call_private,
    add_subclass,
    add_function,
    change_annotation,
]


def edit(package: Path, chance: random.Random) -> str:
    """Returns what it did, as a diff."""
    files = sorted(package.rglob("*.py"))
    trees = [ast.parse(file.read_bytes()) for file in files]
    while True:
        path = chance.choice(files)
        source = Source(path, trees, chance)
        before = list(source.lines)
        try:
            chance.choice(EDITS)(source)
            compile("\n".join(source.lines), path.name, "exec")
        except (IndexError, SyntaxError):
            continue
        path.write_text("\n".join(source.lines), encoding="utf-8")
        return "\n".join(difflib.unified_diff(before, source.lines, path.name, path.name, n=1, lineterm=""))


def report(command: list[str], cache: Path) -> list[str]:
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"SILU_CACHE": str(cache)})
    if run.returncode not in (0, 1, 3):
        sys.exit(f"silu exits {run.returncode}: {run.stderr[:2000]}")
    found = json.loads(run.stdout)
    return [json.dumps(it | {"seconds": 0}) for it in found["functions"] + found["warnings"]]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("package", type=Path)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--edits", type=int, default=100)
    args = parser.parse_args()
    chance, telling = random.Random(args.seed), 0
    with tempfile.TemporaryDirectory() as folder:
        package, cache = Path(folder) / args.package.name, Path(folder) / "cache"
        command = [args.silu, "verify", "--no-config", "--format", "json", str(package)]
        for number in range(args.edits):
            if number % EDITS_IN_A_ROW == 0:
                shutil.copytree(args.package, package, dirs_exist_ok=True)
                history, earlier = [], report(command, cache)
            history.append(edit(package, chance))
            cached, uncached = report(command, cache), report([*command, "--no-cache"], cache)
            if cached != uncached:
                differences = difflib.unified_diff(cached, uncached, "cached", "uncached", n=0, lineterm="")
                print(*history, *differences, sep="\n")
                return 1
            verdicts = [[json.loads(it).get("verdict") for it in lines] for lines in (earlier, cached)]
            telling, earlier = telling + (verdicts[0] != verdicts[1]), cached
    print(f"The reports agree after {args.edits} edits, of which {telling} changed a verdict.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
