#!/usr/bin/env python3
"""Runs generated classes, exceptions, `with`, generators and closures as scripts, under CPython and under silu.

    compiled.py --silu target/release/silu --seed 1 --modules 50 --with "run --prove"

The modules are those of `flow.py` and `objects.py`. Each gets a driver that calls its subjects under a handler, and
prints each result or the class of the exception. Exits 1 on any difference, and saves that script.
"""

import argparse
import ast
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random
from textwrap import indent

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import flow_calls
import flow_modules
import modules
from flow_forms import WEIGHTS
from scenarios import Scenario

SECONDS = 120
CALLS_PER_FUNCTION = 3
STEPS_PER_CLASS = 4


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--with", dest="command", default="run")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=20, metavar="COUNT", help="of each kind")
    parser.add_argument("--save", type=Path, default="target/compiled", metavar="FOLDER")
    args = parser.parse_args()

    # Drafting a module runs it, and may drop a generator whose `finally` then fails.
    sys.unraisablehook = lambda _: None
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(args.modules):
            for kind, write in [("flow", flow_script), ("objects", objects_script)]:
                script = Path(folder, f"{kind}_{args.seed}_{number}.py")
                script.write_text(write(args.seed, number), encoding="utf-8")
                if why := difference([args.silu, *args.command.split()], script, tally):
                    tally["differences"] += 1
                    args.save.mkdir(parents=True, exist_ok=True)
                    (args.save / script.name).write_bytes(script.read_bytes())
                    print(f"--- {args.save / script.name}: {why}", flush=True)
    print(f"seed {args.seed}: {tally['lines']} lines agree, {tally['differences']} differences")
    return int(tally["differences"] > 0 or not tally["lines"])


def flow_script(seed: int, number: int) -> str:
    module = flow_modules.generate(seed, number, WEIGHTS | {"async": 0})
    source = module.source.replace("import asyncio\n", "")
    for node in ast.parse(source).body:
        if isinstance(node, ast.FunctionDef) and node.name in module.features:
            names = [parameter.arg for parameter in node.args.args]
            use = flow_calls.use(node).format(f"{node.name}({', '.join(names)})")
            code = guarded(use if use.startswith("with ") else f"print({use})")
            for name in reversed(names):
                code = f"for {name} in [{', '.join(flow_calls.ARGUMENTS[name])}]:\n{indent(code, '    ')}"
            source += f"\n\n{code}\n"
    return source


def objects_script(seed: int, number: int) -> str:
    module, random = modules.generate(seed, number), Random(f"{seed}/{number}")
    namespace, scenarios = modules.load(module.source, "objects"), []
    for name, opening in list(module.openings.items()) * CALLS_PER_FUNCTION:
        scenarios.append(Scenario(random, namespace))
        scenarios[-1].call(name, opening)
    for kind in Scenario(random, namespace).concrete(object):
        scenarios.append(Scenario(random, namespace))
        scenarios[-1].use(kind, STEPS_PER_CLASS)
    bodies = ["\n".join(scenario.statements or ["pass"]) for scenario in scenarios]
    calls = [f"def call{n}() -> None:\n{indent(guarded(body), '    ')}\n\n\ncall{n}()" for n, body in enumerate(bodies)]
    return "\n\n\n".join([module.source, *calls]) + "\n"


def guarded(code: str) -> str:
    return f"try:\n{indent(code, '    ')}\nexcept Exception as failure:\n    print(type(failure).__name__)"


def difference(command: list[str], script: Path, tally: Counter[str]) -> str | None:
    expected, got = (
        subprocess.run([*runner, script], capture_output=True, text=True, timeout=SECONDS, check=False)
        for runner in ([sys.executable], command)
    )
    wanted, lines = (re.sub(r" at 0x\w+>", ">", run.stdout).splitlines() for run in (expected, got))
    # No handler sees the limits of a compiled program.
    meets_limit = got.returncode == 1 and ("integer overflow" in got.stderr or "RecursionError" in got.stderr)
    # A module may also read an enum's member as an attribute of another, which is refused.
    if "error: `Mode." in got.stderr:
        return None
    if got.returncode != expected.returncode and not meets_limit:
        return f"exits {got.returncode}: {got.stderr.strip()[:400]}"
    if lines != (wanted[: len(lines)] if meets_limit else wanted):
        pairs = enumerate(zip([*lines, None], [*wanted, None], strict=False), 1)
        return next(f"line {n} is {line!r}, not {right!r}" for n, (line, right) in pairs if line != right)
    tally["lines"] += len(lines)
    return None


if __name__ == "__main__":
    sys.exit(main())
