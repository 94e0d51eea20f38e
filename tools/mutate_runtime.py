#!/usr/bin/env python3
"""Measures how strong the runtime's contracts are: the share of small changes to its code that turn a proof red.

    mutate_runtime.py --silu target/release/silu

Each mutant swaps `<` and `<=`, `>` and `>=`, or `==` and `!=`, or drops a `+ 1` or a `- 1`, in code that is compiled.
Contracts, invariants and ghost state are left alone. The survivors are listed.
"""

import argparse
import ast
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RUNTIME = Path(__file__).resolve().parents[1] / "runtime"
LEAST_SHARE = 0.8
SWAPS = {"<": "<=", "<=": "<", ">": ">=", ">=": ">", "==": "!=", "!=": "=="}
TARGET = re.compile(r" (<=?|>=?|==|!=)(?= )| [+-] 1\b")
PROOF_ONLY = re.compile(r"require\(|raw\.invariant\(|assert |(\w+\.)?ghost_|['\"]")


@dataclass
class Mutant:
    file: Path
    function: str
    line: int
    changed: str


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    silu = parser.parse_args().silu
    if not is_proved(silu, RUNTIME):
        sys.exit("the runtime is not proved as it stands")

    caught = total = 0
    for mutant in (mutant for file in sorted(RUNTIME.glob("raw*.si")) for mutant in mutants_of(file)):
        total += 1
        if survives(silu, mutant):
            print(f"{mutant.file.name}:{mutant.line}: {mutant.changed.strip()}", flush=True)
        else:
            caught += 1
    print(f"{caught} of {total} mutants are caught ({caught / total:.0%})")
    return int(caught < LEAST_SHARE * total)


def mutants_of(file: Path) -> Iterator[Mutant]:
    source = file.read_text()
    lines = source.split("\n")
    for name, function in compiled_functions(ast.parse(source)):
        for number in sorted(code_lines(function.body)):
            line = lines[number - 1]
            for found in TARGET.finditer(line):
                replacement = f" {SWAPS[found[1]]}" if found[1] else ""
                yield Mutant(file, name, number, line[: found.start()] + replacement + line[found.end() :])


def compiled_functions(module: ast.Module) -> Iterator[tuple[str, ast.FunctionDef]]:
    for node in module.body:
        if isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{it.name}", it) for it in node.body if isinstance(it, ast.FunctionDef))
        elif isinstance(node, ast.FunctionDef) and "raw.spec" not in map(ast.unparse, node.decorator_list):
            yield node.name, node


def code_lines(statements: list[ast.stmt]) -> Iterator[int]:
    for statement in statements:
        own = statement.test if isinstance(statement, ast.If | ast.While) else statement
        if not PROOF_ONLY.match(ast.unparse(own)):
            yield from range(own.lineno, (own.end_lineno or own.lineno) + 1)
        if isinstance(statement, ast.If | ast.While):
            yield from code_lines(statement.body + statement.orelse)


def survives(silu: str, mutant: Mutant) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copytree(RUNTIME, Path(folder, "runtime")) / mutant.file.name
        lines = file.read_text().split("\n")
        lines[mutant.line - 1] = mutant.changed
        file.write_text("\n".join(lines))
        # Its own proof is the quickest to ask, but a caller's may be the one that notices.
        return is_proved(silu, file, f"--func={mutant.function}") and is_proved(silu, file.parent)


def is_proved(silu: str, path: Path, *flags: str) -> bool:
    command = [silu, "verify", "--strict", "--check", "overflow", *flags, str(path)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1, 3):
        sys.exit(f"silu could not verify {path}:\n{done.stderr}")
    return done.returncode == 0


if __name__ == "__main__":
    sys.exit(main())
