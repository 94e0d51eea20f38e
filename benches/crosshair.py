#!/usr/bin/env python3
"""Runs CrossHair beside `silu verify` on a sample of the labelled cases, one whole process per function.

    python3 -m venv target/crosshair && target/crosshair/bin/pip install crosshair-tool
    benches/crosshair.py --silu target/release/silu --crosshair target/crosshair/bin/crosshair --sample 40

A tool decides a case when it gives the labelled verdict; for CrossHair, `ok` is "Confirmed over all paths". Cases of
64-bit overflow are left out, since Python has none. CrossHair takes globals at their initial values, and is not asked
to check the postconditions of callees.
"""

import argparse
import ast
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1] / "tests"
sys.path.insert(0, str(TESTS / "oracle"))

import score  # noqa: E402

PRELUDE = """
from __future__ import annotations
from dataclasses import dataclass

class ChosenExit(Exception):
    pass

def require(condition):
    assert condition
"""
GRACE_SECONDS = 20


@dataclass(frozen=True)
class Outcome:
    verdict: str
    seconds: float


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--crosshair", default="crosshair", metavar="PATH")
    parser.add_argument("--sample", type=int, default=40, metavar="N", help="how many cases; the same ones every run")
    parser.add_argument("--limit", type=float, default=10, metavar="SECONDS", help="CrossHair's time per function")
    args = parser.parse_args()

    rows = []
    for case in sample(args.sample):
        ours, theirs = run_silu(args.silu, case), run_crosshair(args.crosshair, case, args.limit)
        rows.append((case.verdict, ours, theirs))
        print(
            f"{case.path.name + ':' + case.name:48} {case.verdict:6} silu {ours.verdict:8} {ours.seconds:6.3f} s   "
            f"CrossHair {theirs.verdict:8} {theirs.seconds:6.2f} s",
            flush=True,
        )

    labels = [label for label, _, _ in rows]
    summarise("silu", labels, [ours for _, ours, _ in rows])
    summarise("CrossHair", labels, [theirs for _, _, theirs in rows])
    both = [(ours.seconds, theirs.seconds) for label, ours, theirs in rows if label == ours.verdict == theirs.verdict]
    if both:
        our_median, their_median = (statistics.median(times) for times in zip(*both, strict=True))
        ratio = statistics.geometric_mean(theirs / ours for ours, theirs in both)
        print(
            f"both decide {len(both)}: median {our_median:.3f} s for silu, {their_median:.3f} s for CrossHair; "
            f"CrossHair / silu is {ratio:.1f} (geometric mean)"
        )
    return int(any("error" in (ours.verdict, theirs.verdict) for _, ours, theirs in rows))


def sample(count: int) -> list[score.Case]:
    files = [path for path in score.source_files([TESTS / "cases"]) if "overflow" not in " ".join(score.flags_of(path))]
    cases = [case for path in files for case in score.cases_in(path) if case.verdict in ("ok", "abort")]
    random.Random(1).shuffle(cases)
    return cases[:count]


def summarise(tool: str, labels: list[str], outcomes: list[Outcome]) -> None:
    pairs = [(label, outcome.verdict) for label, outcome in zip(labels, outcomes, strict=True)]
    proved, refuted = pairs.count(("ok", "ok")), pairs.count(("abort", "abort"))
    contrary = pairs.count(("ok", "abort")) + pairs.count(("abort", "ok"))
    print(
        f"{tool} decides {proved + refuted} of {len(pairs)}: {proved} of {labels.count('ok')} ok, "
        f"{refuted} of {labels.count('abort')} abort; contradicts {contrary} labels"
    )


def run_silu(silu: str, case: score.Case) -> Outcome:
    flags = ["--format", "json", "--func", case.name, "--jobs", "1", *score.flags_of(case.path)]
    start = time.perf_counter()
    done = subprocess.run(
        [silu, "verify", "--no-cache", *flags, str(case.path)], capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    reports = json.loads(done.stdout)["functions"] if done.returncode in (0, 1, 3) else []
    return Outcome(next((report["verdict"] for report in reports if report["name"] == case.name), "error"), seconds)


def run_crosshair(crosshair: str, case: score.Case, limit: float) -> Outcome:
    source = translate(case)
    # Given the line of the `def`, CrossHair may pick the function that ends just above it.
    line = dict(score.functions(ast.parse(source)))[case.name].body[0].lineno
    flags = ["--analysis_kind=PEP316", "--report_all", f"--per_condition_timeout={limit}"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "labelled_case.py"
        path.write_text(source, encoding="utf-8")
        command = [crosshair, "check", *flags, f"{path}:{line}"]
        start = time.perf_counter()
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                timeout=limit + GRACE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return Outcome("unknown", time.perf_counter() - start)
        seconds = time.perf_counter() - start
    if done.returncode == 1 and ": error: " in done.stdout:
        return Outcome("abort", seconds)
    if done.returncode != 0 or not done.stdout:
        print(f"CrossHair exits {done.returncode}: {(done.stdout + done.stderr)[-400:]}", file=sys.stderr)
        return Outcome("error", seconds)
    return Outcome("ok" if "Confirmed over all paths" in done.stdout else "unknown", seconds)


def translate(case: score.Case) -> str:
    """The case's file as plain Python, with a CrossHair contract on the one function."""
    flags = score.flags_of(case.path)
    tree = ast.parse(case.path.read_text(encoding="utf-8"))
    add_contract(dict(score.functions(tree))[case.name], asserts_are_requires="--assume-leading-asserts" in flags)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.ClassDef):
            has_init = any(isinstance(item, ast.FunctionDef) and item.name == "__init__" for item in node.body)
            if not has_init and not node.decorator_list:
                node.decorator_list = [ast.Name("dataclass")]
        elif isinstance(node, ast.FunctionDef):
            node.decorator_list = [item for item in node.decorator_list if not as_call_to("ensure", item)]
            if node.returns and not any(word in ast.unparse(node.returns) for word in ("None", "Optional", "Iterator")):
                node.body += ast.parse("assert False, 'ends without a value'").body
        elif isinstance(node, ast.Raise) and "raise" not in " ".join(flags):
            node.exc = ast.Name("ChosenExit")  # To silu, a run that reaches a `raise` simply ends.
    tree.body = [
        node for node in tree.body if not (isinstance(node, ast.ImportFrom) and node.module in ("silu", "__future__"))
    ]
    return PRELUDE + ast.unparse(tree) + "\n"


def add_contract(function: score.Definition, asserts_are_requires: bool) -> None:
    body = function.body[1:] if ast.get_docstring(function) else function.body
    clauses = []
    for statement in body:
        if isinstance(statement, ast.Expr) and (call := as_call_to("require", statement.value)):
            clauses.append(f"pre: {ast.unparse(call.args[0])}")
        elif isinstance(statement, ast.Assert) and asserts_are_requires:
            clauses.append(f"pre: {ast.unparse(statement.test)}")
        else:
            break
    # One `post`, because CrossHair explores the function afresh for each. It also counts any undeclared exception.
    promises = []
    for decorator in function.decorator_list:
        if (call := as_call_to("ensure", decorator)) and isinstance(predicate := call.args[0], ast.Lambda):
            names = ("__return__" if name.arg == "result" else name.arg for name in predicate.args.args)
            promises.append(f"({ast.unparse(predicate)})({', '.join(names)})")
    clauses += [f"post: {' and '.join(promises) or 'True'}", "raises: ChosenExit"]
    # CrossHair dedents a method's source to read it, so no line may start left of the `def`.
    margin = "\n" + " " * (function.col_offset + 4)
    function.body = [ast.Expr(ast.Constant(margin.join(["", *clauses, ""]))), *body]


def as_call_to(name: str, node: ast.expr) -> ast.Call | None:
    return node if isinstance(node, ast.Call) and ast.unparse(node.func) == name else None


if __name__ == "__main__":
    sys.exit(main())
