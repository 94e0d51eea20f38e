#!/usr/bin/env python3
"""Checks `silu verify` against CPython on calls of the builtins and of the modelled standard library.

    calls.py --silu target/release/silu --seed 1 --calls 2000
    calls.py --only dates decimals --matching quantize      these groups alone, and of them only some templates
    calls.py --seed 1 --show 17                             prints the functions for one call
    calls.py --coverage                                     lists the library's functions that no template reaches

Each call has right or wrong arguments, which are literals, or parameters that guards pin to one value. From what
CPython makes of it come functions that assert the result, deny it, deny its type, sign or length, or just fail.

1. No function that fails under CPython is called `ok`, unless the call fails and is taken for outside code.
2. Every witness fails under CPython with its class of exception at its line.

Exits 1 on any disagreement, and saves that call's functions. `unknown` is never one.
"""

import argparse
import ast
import json
import random
import re
import sys
import tempfile
import time
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import calls_cases
from calls_cases import Call, Case, Function, imports_for
from calls_table import GROUPS
from check import Checker, Report
from flow import REASONS_SHOWN, FlowVerdicts, listing

LIBRARY = Path(__file__).resolve().parents[2] / "library"
NOT_CALLED = {
    "raw.si": "only the runtime may use it",
    "dynamic.si": "only programs that are run have dynamic values: see untyped.py",
    "streams.si": "its results depend on standard input: see tests/programs",
}
OUTSIDE = "returns its declared type"
"""In `assumes`, marks a call that has no model. What that raises is no abort."""
BATCH = 40
COVERAGE_DRAWS = 6


def main() -> int:
    args = parse_arguments()
    warnings.simplefilter("ignore")
    for name, definition in library_functions():
        called = re.sub(r"__\d$", "", name).replace("__", ".").rpartition(".")[2]
        names = [it.arg for it in definition.args.posonlyargs + definition.args.args]
        calls_cases.PARAMETERS.setdefault(called, []).extend(names)
    templates = [(group, it) for group in args.only for it in GROUPS[group] if re.search(args.matching, it)]
    Random(args.seed).shuffle(templates)
    if args.show is not None:
        cases = calls_cases.cases_of([generate(args, args.show, templates)])
        print(module_of(cases) or "# CPython cannot make this call\n", end="")
        return 0

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        checker = CallChecker(args, Path(folder))
        if args.coverage:
            missed = checker.unreached([template for _, template in templates])
            print("".join(f"no template reaches {name}\n" for name in missed), end="")
            return int(bool(missed))
        for first in range(0, args.calls, BATCH):
            numbers = range(first, min(first + BATCH, args.calls))
            cases = calls_cases.cases_of([generate(args, number, templates) for number in numbers])
            for is_overflow in (False, True):
                checker.check_cases([case for case in cases if case.is_overflow == is_overflow])

    checker.show()
    tally = checker.tally
    too_few = 100 * tally["decided"] < args.at_least * tally["functions"]
    if too_few:
        print(f"under {args.at_least:g}% of the functions are decided")
    print(f"seed {args.seed}: {tally['disagreements']} disagreements in {time.perf_counter() - start:.1f} s")
    return int(too_few or tally["disagreements"] > 0)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--calls", type=int, default=200, metavar="COUNT")
    parser.add_argument("--timeout", type=float, default=0.5, metavar="SECONDS", help="for verifying one function")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=list(GROUPS), metavar="GROUP")
    parser.add_argument("--matching", default="", metavar="REGEX", help="only the templates that hold this")
    parser.add_argument("--pinned", type=float, default=50, metavar="PERCENT", help="of calls have parameters")
    parser.add_argument("--wrong", type=float, default=25, metavar="PERCENT", help="of calls misuse an argument")
    parser.add_argument("--at-least", type=float, default=0, metavar="PERCENT", help="of functions must be decided")
    parser.add_argument("--save", type=Path, default="target/calls", metavar="FOLDER", help="for offending calls")
    parser.add_argument("--show", type=int, metavar="NUMBER")
    parser.add_argument("--coverage", action="store_true")
    parser.epilog = f"groups: {', '.join(GROUPS)}"
    args = parser.parse_args()
    if not any(re.search(args.matching, template) for group in args.only for template in GROUPS[group]):
        parser.error("no template matches")
    return args


def generate(args: argparse.Namespace, number: int, templates: list[tuple[str, str]]) -> tuple[str, Call]:
    chance = Random(f"{args.seed}/{number}")
    group, template = templates[number % len(templates)]
    is_pinned, is_wrong = 100 * chance.random() < args.pinned, 100 * chance.random() < args.wrong
    return f"{group}_{number}", calls_cases.draw(template, chance, is_pinned, is_wrong)


def module_of(cases: list[Case]) -> str:
    source = "".join(case.source for case in cases)
    return imports_for(source) + source


def library_functions() -> Iterator[tuple[str, ast.FunctionDef]]:
    """What users can call: each `owner__name`, and the methods of the classes that are models."""
    for path in sorted(LIBRARY.glob("*.si")):
        if path.name in NOT_CALLED:
            continue
        # CPython 3.11 cannot parse type parameters.
        for node in ast.parse(re.sub(r"(def \w+)\[[\w, ]+\]", r"\1", path.read_text(encoding="utf-8"))).body:
            if isinstance(node, ast.FunctionDef) and "__" in node.name:
                yield node.name, node
            for method in node.body if isinstance(node, ast.ClassDef) else []:
                if isinstance(method, ast.FunctionDef) and not re.match("_[a-z]", method.name):
                    # A generator's code replaces its call, so the IR does not name it.
                    if not any(isinstance(part, ast.Yield) for part in ast.walk(method)):
                        yield f"{node.name}.{method.name}", method


class CallChecker(Checker):
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        super().__init__(args.silu, args.timeout, folder)
        self.suffix, self.args = ".py", args
        self.verdicts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.reasons: Counter[str] = Counter()

    def check_cases(self, cases: list[Case]) -> None:
        if not cases:
            return
        source = module_of(cases)
        flags = ["--format", "json", "--no-config", "--jobs", str(self.args.jobs), "--timeout", str(self.timeout)]
        # Without the flag, a failure that is wrongly filed as an overflow shows as a false proof.
        flags += ["--check", "overflow"] * cases[0].is_overflow
        done = self.run_silu(
            ["verify", "--no-cache", *flags, str(self.write("calls", source))], len(cases) * self.timeout * 12
        )
        if done.returncode in (0, 1, 3) and done.stdout:
            reports = {report["name"]: report for report in json.loads(done.stdout)["functions"]}
            for case in cases:
                self.tally["calls"] += 1
                self.tally["failing"] += bool(case.error)
                self.report(case, [fault for it in case.functions for fault in self.faults(case, it, reports, source)])
        elif len(cases) == 1:
            self.report(cases[0], [f"silu verify exits {done.returncode}: {(done.stderr or done.stdout)[:600]}"])
        else:
            self.check_cases(cases[: len(cases) // 2])
            self.check_cases(cases[len(cases) // 2 :])

    def faults(self, case: Case, function: Function, reports: dict[str, Report], source: str) -> Iterator[str]:
        report = reports[function.name]
        verdict = report["verdict"]
        if verdict == "ok" and case.error and any(OUTSIDE in it for it in report["assumes"]):
            verdict = "outside"
        elif verdict == "ok" and function.crash:
            yield f"{function.name} is called ok, but raises {function.crash}"
        elif verdict == "skipped" or verdict == "abort" and not report["aborts"]:
            yield f"{function.name} is {verdict}, with no witness"
        elif verdict == "unknown":
            self.reasons[re.sub(r" \(line \d+\)|`.*`", "", report["reason"] or "")] += 1
        self.verdicts[function.name.split("_")[0]][verdict] += 1
        self.tally.update(functions=1, decided=verdict in ("ok", "abort"), witnesses=len(report["aborts"]))
        for abort in report["aborts"]:
            # Each replay loads its file afresh, so give it this function alone, at the lines it had in the batch.
            header = imports_for(function.source)
            padding = source[: source.index(function.source)].count("\n") - header.count("\n")
            path = self.write("witness", header + "\n" * padding + function.source + "\n")
            if why := CallVerdicts(self, path).disproof(abort):
                yield f"the witness {abort['replay']} {why}"

    def report(self, case: Case, faults: list[str]) -> None:
        if not faults:
            return
        self.tally["disagreements"] += 1
        saved = self.args.save / f"{case.functions[0].name.rpartition('_')[0]}_seed_{self.args.seed}.py"
        self.args.save.mkdir(parents=True, exist_ok=True)
        saved.write_text(module_of([case]), encoding="utf-8")
        values = "".join(f"; {name} = {value.source}" for name, value in case.call.arguments.items())
        print(f"--- {saved}: {case.call.statement}{values}", *faults, sep="\n    ", flush=True)

    def unreached(self, templates: list[str]) -> list[str]:
        """The IR holds just the library functions that a module uses, so no list of names has to be kept up."""
        missed = {name for name, _ in library_functions()}
        for attempt in range(COVERAGE_DRAWS):
            source = ""
            for number, template in enumerate(templates):
                call = calls_cases.draw(template, Random(f"{attempt}/{template}"), is_pinned=True, is_wrong=False)
                parameters = ", ".join(f"{name}: {it.annotation or 'object'}" for name, it in call.arguments.items())
                source += f"\n\ndef f{number}({parameters}) -> None:\n    {call.statement}\n"
            done = self.run_silu(["ir", str(self.write("coverage", imports_for(source) + source))], 0)
            if done.returncode != 0:
                sys.exit(f"silu ir exits {done.returncode}: {done.stderr[:600]}")
            if not (missed := missed - set(re.findall(r"^def ([\w.]+)", done.stdout, re.MULTILINE))):
                break
        return sorted(missed)

    def show(self) -> None:
        for group, verdicts in sorted(self.verdicts.items()):
            share = (verdicts["ok"] + verdicts["abort"]) / verdicts.total()
            print(f"{group}: {share:.0%} decided; {listing(dict(verdicts.most_common()))}")
        tally = self.tally
        print(
            f"{tally['calls']} calls, of which CPython fails {tally['failing']}; {tally['decided']} of "
            f"{tally['functions']} functions decided; {tally['witnesses']} witnesses replayed"
        )
        for reason, count in self.reasons.most_common(REASONS_SHOWN):
            print(f"{count:6} unknown: {reason}")


class CallVerdicts(FlowVerdicts):
    def disproof(self, abort: dict[str, Any]) -> str | None:
        random.seed(0)
        # An absurd size is an `overflow` whatever class it raises, and that class is compared anyway.
        kind = "value" if abort["kind"] == "overflow" else abort["kind"]
        return super().disproof(abort | {"kind": kind, "exception": abort["exception"].rpartition(".")[2]})


if __name__ == "__main__":
    sys.exit(main())
