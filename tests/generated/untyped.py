#!/usr/bin/env python3
"""Checks dynamic values against CPython, on generated programs that have lost their annotations.

untyped.py --silu target/release/silu --seed 1 --programs 500
"""

import argparse
import ast
import os
import sys
import tempfile
from pathlib import Path
from random import Random

from check import BATCH, Checker
from programs import Program, generate
from reference import Reference


class Stripper(ast.NodeTransformer):
    """Takes the annotations off every function. Classes keep theirs, which name their fields."""

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        node.returns = None
        return self.generic_visit(node)

    def visit_arg(self, node: ast.arg) -> ast.AST:
        node.annotation = None
        return node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        node.body = [self.visit(item) if isinstance(item, ast.FunctionDef) else item for item in node.body]
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        return ast.copy_location(ast.Assign([node.target], node.value) if node.value else ast.Pass(), node)


def stripped(source: str) -> str:
    return ast.unparse(Stripper().visit(ast.parse(source))) + "\n"


class UntypedChecker(Checker):
    def check_verdicts(self, programs: list[Program], reference: Reference, random: Random) -> None:
        """The prover skips them all."""

    def write(self, stem: str, source: str) -> Path:
        return super().write(stem, stripped(source) if stem == "executed" else source)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--programs", type=int, default=500, metavar="COUNT")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SILU_CACHE"] = folder
        checker = UntypedChecker(args.silu, 0, Path(folder))
        for first in range(0, args.programs, BATCH):
            programs = [generate(args.seed, number) for number in range(first, min(first + BATCH, args.programs))]
            checker.check(programs, ".py" if first // BATCH % 5 == 4 else ".si", Random(f"{args.seed}/inputs/{first}"))
    tally = checker.tally
    print(f"seed {args.seed}: {tally['interpret']} calls interpreted, {tally['run']} compiled, ", end="")
    print(f"{tally['disagreements']} disagreements")
    return int(tally["disagreements"] > 0 or not tally["interpret"])


if __name__ == "__main__":
    sys.exit(main())
