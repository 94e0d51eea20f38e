#!/usr/bin/env python3
"""Checks silu against CPython on generated modules of classes.

    objects.py --silu target/release/silu --seed 1 --modules 500
    objects.py --seed 1 --modules 500 --cpython-only      counts what crashes; needs no silu
    objects.py --seed 1 --show 17                         prints one module

1. `silu interpret` prints the same as CPython, and fails with the same class of error.
2. No function or method that `silu verify` calls `ok` fails under CPython, on objects that were built and changed only
   through their constructors, methods and setters.
3. Every witness fails under CPython at its line, and forges nothing.

Exits 1 on any disagreement, or when too few functions were decided for the run to mean anything. Methods are checked
but not counted, since most have nothing that can fail.
"""

import argparse
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import modules
import scenarios
from check import Checker
from modules import Module
from scenarios import Outcome, Scenario
from statements import indent
from verdicts import Verdicts

SAMPLES_PER_FUNCTION = 40
SAMPLES_PER_CLASS = 60
SAMPLES_TO_INTERPRET = 60
ABORTS_TO_INTERPRET = 2
LEAST_PROVED = 0.85
"""Of the functions that CPython was not seen to crash, this share must be decided."""
LEAST_REFUTED = 0.9
"""Of those that it crashed, this share must be `abort`."""
LEAST_MIX = 0.2
"""Each of the two groups must have this share of all functions."""
BREAKS_TYPES = r"expected \w+, found \w+|error: '\w+' object has no attribute|error: `Mode\.\w+` is not supported"
"""Some planted bugs break an annotation or name a missing attribute, which the interpreter refuses."""
MOST_REFUSED = 0.15


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=100, metavar="COUNT")
    parser.add_argument("--timeout", type=float, default=0.5, metavar="SECONDS", help="for verifying one function")
    parser.add_argument("--cpython-only", action="store_true")
    parser.add_argument("--show", type=int, metavar="NUMBER")
    args = parser.parse_args()
    if args.show is not None:
        print(modules.generate(args.seed, args.show).source, end="")
        return 0

    start = time.perf_counter()
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        runner = Checker(args.silu, args.timeout, Path(folder))
        runner.suffix = ".py"
        for number in range(args.modules):
            trial = Trial(modules.generate(args.seed, number), Random(f"{args.seed}/scenarios/{number}"), runner, tally)
            faults = [] if args.cpython_only else [*trial.check_verdicts(), *trial.check_interpreter()]
            tally["disagreements"] += len(faults)
            for fault in faults:
                print(f"--- {fault}\n(objects.py --seed {args.seed} --show {number})\n", flush=True)

    safe, crashing = tally["safe"], tally["crashing"]
    shortfalls = ["a poor mix"] * (min(safe, crashing) < max(LEAST_MIX * (safe + crashing), 1))
    print(f"seed {args.seed}: {args.modules} modules; CPython crashes {crashing} functions, and not {safe}")
    if not args.cpython_only:
        proved, refuted = tally["safe ok"] + tally["safe abort"], tally["crashing abort"]
        shortfalls += [f"under {LEAST_PROVED:.0%} of the safe ones are decided"] * (proved < LEAST_PROVED * safe)
        shortfalls += [f"under {LEAST_REFUTED:.0%} of the crashes are found"] * (refuted < LEAST_REFUTED * crashing)
        shortfalls += ["too many runs are refused"] * (tally["refused"] > MOST_REFUSED * tally["runs"])
        print(f"the interpreter refuses {tally['refused']} of {tally['runs']} runs as ill-typed")
        print(
            f"{refuted} of the first are abort; of the others {tally['safe ok']} are ok and "
            f"{tally['safe abort']} abort; {tally['witnesses']} witnesses, {tally['interpreted']} scenarios interpreted"
        )
    print("; ".join([*shortfalls, f"{tally['disagreements']} disagreements in {time.perf_counter() - start:.1f} s"]))
    return int(bool(shortfalls) or tally["disagreements"] > 0)


class Trial:
    """One module, and what CPython does with it."""

    def __init__(self, module: Module, random: Random, runner: Checker, tally: Counter[str]) -> None:
        self.module, self.random, self.runner, self.tally = module, random, runner, tally
        self.path = runner.write(module.name, module.source)
        self.verdicts = Verdicts(runner, self.path)
        self.functions = self.verdicts.functions
        self.outcomes = self.sample()
        self.crashes: dict[str, Outcome] = {}
        for outcome in sorted(self.outcomes, key=lambda outcome: len(outcome.statements)):
            if outcome.error and (culprit := self.culprit(outcome.error)):
                self.crashes.setdefault(culprit, outcome)
        tally.update("crashing" if name in self.crashes else "safe" for name in module.openings)

    def sample(self) -> list[Outcome]:
        namespace = modules.load(self.module.source, str(self.path))
        outcomes = []
        for name, opening in self.module.openings.items():
            for turn in range(SAMPLES_PER_FUNCTION):
                scenario = Scenario(self.random, namespace)
                scenario.call(name, opening if turn else {})
                outcomes.append(scenarios.run(scenario.statements, namespace))
        for kind in Scenario(self.random, namespace).concrete(object):
            for _ in range(SAMPLES_PER_CLASS):
                scenario = Scenario(self.random, namespace)
                scenario.use(kind, steps=self.random.randint(1, 4))
                outcomes.append(scenarios.run(scenario.statements, namespace))
        return outcomes

    def culprit(self, error: Exception) -> str | None:
        """The function that the scenario called, unless `ok` allows it to fail so."""
        frames = scenarios.frames_in(error, str(self.path))
        assert frames, f"a scenario is at fault, and not {self.module.name}: {error!r}"
        if (frames[-1].line or "").startswith("raise ") or isinstance(error, RecursionError):
            return None
        if frames[0].name == "__getitem__" and isinstance(error, LookupError):
            return None
        return next(name for name, node in self.functions.items() if node.lineno <= frames[0].lineno <= node.end_lineno)

    def check_verdicts(self) -> list[str]:
        faults = self.verdicts.check(self.crashes)
        for name, report in self.verdicts.reports.items():
            group = "crashing" if name in self.crashes else "safe"
            self.tally[f"{group} {report['verdict']}"] += name in self.module.openings
            self.tally["witnesses"] += len(report["aborts"])
        return faults

    def check_interpreter(self) -> list[str]:
        def some(outcomes: list[Outcome], count: int) -> list[Outcome]:
            return self.random.sample(outcomes, min(len(outcomes), count))

        returning = some([outcome for outcome in self.outcomes if not outcome.error], SAMPLES_TO_INTERPRET)
        failing = some([outcome for outcome in self.outcomes if outcome.error], ABORTS_TO_INTERPRET)
        # An abort ends the process, so each needs its own.
        runs = [returning + failing[:1], *([outcome] for outcome in failing[1:])]
        return [fault for outcomes in runs if outcomes and (fault := self.interpret(outcomes))]

    def interpret(self, outcomes: list[Outcome]) -> str | None:
        """How the interpreter differs from CPython on these scenarios, of which only the last may fail."""
        bodies = ["\n".join(outcome.statements) for outcome in outcomes]
        source = self.module.source
        source += "".join(f"\n\ndef call{n}() -> None:\n{indent(body)}\n" for n, body in enumerate(bodies))
        source += "".join(f"\ncall{n}()" for n in range(len(bodies)))
        done = self.runner.run_silu(["interpret", str(self.runner.write("executed", source + "\n"))], 0)
        ending = f"exit {done.returncode} {done.stderr.strip()[:600]}"
        self.tally["runs"] += 1
        if re.search(BREAKS_TYPES, done.stderr):
            self.tally["refused"] += 1
            return None
        if done.returncode not in (0, 1):
            return f"silu interpret ends with {ending}"
        lines = done.stdout.splitlines()
        for outcome, body in zip(outcomes, bodies, strict=True):
            printed, lines = lines[: len(outcome.printed)], lines[len(outcome.printed) :]
            if printed != outcome.printed:
                return f"silu interpret prints {printed} ({ending}), not {outcome.printed}, on\n{body}"
        error = type(outcomes[-1].error).__name__ if outcomes[-1].error else ""
        if lines or done.returncode != int(bool(error)) or error not in done.stderr:
            return f"silu interpret ends with {lines or ending}, not {error or 'success'}, on\n{bodies[-1]}"
        self.tally["interpreted"] += len(outcomes)
        return None


if __name__ == "__main__":
    sys.exit(main())
