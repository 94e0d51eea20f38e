#!/usr/bin/env python3
"""Checks `silu verify` against CPython on generated exceptions, `with`, generators, closures and `async`.

    flow.py --silu target/release/silu --seed 1 --modules 200
    flow.py --only finally jump generator --weight jump=20      these features alone, and more of one
    flow.py --weight async=0 cleanup=0                          all but these
    flow.py --seed 1 --modules 200 --cpython-only               counts what crashes; needs no silu
    flow.py --seed 1 --show 17                                  prints one module

1. No function or method that is called `ok` fails under CPython on small arguments, unless the exception began at a
   `raise` statement. A failed operation that a handler or a `finally` sends on is still a crash.
2. Every witness fails under CPython with its class of exception at its line, and forges nothing.

Exits 1 on any disagreement, and saves that module. Helpers are checked too, but only the subjects (`f0`, `f1`, ...)
count towards the share that is decided.
"""

import argparse
import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import cpython
import flow_calls
import flow_modules
import modules
import score
from check import Checker, Report
from flow_forms import WEIGHTS
from flow_modules import Module
from scenarios import Outcome
from verdicts import Verdicts

REASONS_SHOWN = 10


def main() -> int:
    args, weights = parse_arguments()
    # A program may drop a coroutine unawaited, or a generator whose `finally` then fails. Neither is a crash.
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")
    sys.unraisablehook = lambda _: None
    if args.show is not None:
        print(flow_modules.generate(args.seed, args.show, weights).source, end="")
        return 0

    start, tally, disagreements = time.perf_counter(), Tally(), 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Checker(args.silu, args.timeout, Path(folder))
        runner.suffix = ".py"
        for number in range(args.modules):
            module = flow_modules.generate(args.seed, number, weights)
            verdicts = FlowVerdicts(runner, runner.write(f"flow_{args.seed}_{number}", module.source))
            crashes = crashes_in(module, verdicts)
            faults = [] if args.cpython_only else verdicts.check(crashes)
            tally.add(module, crashes, verdicts.reports)
            disagreements += len(faults)
            if faults:
                saved = args.save / verdicts.path.name
                args.save.mkdir(parents=True, exist_ok=True)
                saved.write_text(module.source, encoding="utf-8")
                print("".join(f"--- {saved}: {fault}\n\n" for fault in faults), end="", flush=True)

    crashing, safe = tally.subjects["crashing"], tally.subjects["safe"]
    print(f"seed {args.seed}: {args.modules} modules; CPython crashes {crashing} subjects, and not {safe}")
    too_few = not args.cpython_only and 100 * tally.subjects["decided"] < args.at_least * (crashing + safe)
    if not args.cpython_only:
        tally.show()
    if too_few:
        print(f"under {args.at_least:g}% of the subjects are decided")
    print(f"{disagreements} disagreements in {time.perf_counter() - start:.1f} s")
    return int(too_few or disagreements > 0)


def parse_arguments() -> tuple[argparse.Namespace, dict[str, int]]:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog=f"weights: {listing(WEIGHTS)}", formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=20, metavar="COUNT")
    parser.add_argument("--timeout", type=float, default=0.5, metavar="SECONDS", help="for verifying one function")
    parser.add_argument("--only", nargs="+", choices=WEIGHTS, default=WEIGHTS, metavar="FEATURE")
    parser.add_argument("--weight", nargs="+", type=weight, action="extend", default=[], metavar="FEATURE=WEIGHT")
    parser.add_argument("--at-least", type=float, default=0, metavar="PERCENT", help="of subjects must be decided")
    parser.add_argument("--save", type=Path, default="target/flow", metavar="FOLDER", help="for offending modules")
    parser.add_argument("--cpython-only", action="store_true")
    parser.add_argument("--show", type=int, metavar="NUMBER")
    args = parser.parse_args()
    weights = {name: value for name, value in (WEIGHTS | dict(args.weight)).items() if name in args.only}
    if not any(weights.values()):
        parser.error("every feature is switched off")
    return args, weights


def weight(setting: str) -> tuple[str, int]:
    name, _, value = setting.partition("=")
    if name not in WEIGHTS or not value.isdecimal():
        raise argparse.ArgumentTypeError(f"expected FEATURE=NUMBER, with one of {', '.join(WEIGHTS)}")
    return name, int(value)


def crashes_in(module: Module, verdicts: Verdicts) -> dict[str, Outcome]:
    """The first crash of each function that has one."""
    filename = str(verdicts.path)
    namespace = modules.load(module.source, filename)
    crashes: dict[str, Outcome] = {}
    for name in verdicts.functions:
        for outcome in flow_calls.outcomes(name, verdicts.functions, namespace):
            if name not in crashes and flow_calls.is_crash(name, outcome.error, module.source, filename):
                crashes[name] = outcome
    return crashes


class FlowVerdicts(Verdicts):
    def disproof(self, abort: dict[str, Any]) -> str | None:
        return super().disproof(abort) or self.wrong_class(abort)

    def wrong_class(self, abort: dict[str, Any]) -> str | None:
        """A kind admits several classes, and a handler tells them apart."""
        try:
            score.replay(abort["replay"], cpython.load(self.path))
        except Exception as error:
            found = type(error).__name__
            return None if found == abort["exception"] else f"raises {found}, not {abort['exception']}"
        return "fails only once"


class Tally:
    def __init__(self) -> None:
        self.subjects: Counter[str] = Counter()
        self.verdicts: dict[str, Counter[str]] = {group: Counter() for group in ("safe", "crashing", "helpers")}
        self.drawn: Counter[str] = Counter()
        self.decided: Counter[str] = Counter()
        self.reasons: Counter[str] = Counter()
        self.witnesses = 0

    def add(self, module: Module, crashes: dict[str, Outcome], reports: dict[str, Report]) -> None:
        groups = {name: "crashing" if name in crashes else "safe" for name in module.features}
        self.subjects.update(groups.values())
        for name, report in reports.items():
            self.verdicts[groups.get(name, "helpers")][report["verdict"]] += 1
            self.witnesses += len(report["aborts"])
            features = set(module.features.get(name, []))
            self.drawn.update(features)
            if report["verdict"] in ("ok", "abort"):
                self.subjects["decided"] += name in groups
                self.decided.update(features)
            elif report["verdict"] == "unknown":
                # Without lines and the numbers in generated names, like reasons fall together.
                self.reasons[re.sub(r" \(line \d+\)|(?<=[a-z])\d+(_f\d+)?\b", "", report["reason"] or "")] += 1

    def show(self) -> None:
        for group, verdicts in self.verdicts.items():
            print(f"{group}: {listing(dict(verdicts.most_common()))}")
        shares = {name: f"{self.decided[name]}/{self.drawn[name]}" for name in WEIGHTS if self.drawn[name]}
        print(f"{self.subjects['decided']} subjects decided: {listing(shares)}")
        print(f"{self.witnesses} witnesses replayed" + "; the commonest reasons for unknown:" * bool(self.reasons))
        for reason, count in self.reasons.most_common(REASONS_SHOWN):
            print(f"{count:6} {reason}")


def listing(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items()) or "none"


if __name__ == "__main__":
    sys.exit(main())
