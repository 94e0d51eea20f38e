#!/usr/bin/env python3
"""Checks silu against CPython on generated programs.

    check.py --silu target/release/silu --seed 1 --programs 500

1. `silu interpret` prints the same results and argument states as CPython, and fails with the same class of error.
   So do `silu run` and `silu run --prove`, optimised in one batch and under sanitizers in the next.
2. No function that `silu verify` calls `ok` fails under CPython on sampled inputs, aliased ones included.
3. Every witness fails under CPython at its line.

Exits 1 on any disagreement, or when too few programs were decided for the run to mean anything.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import score
from programs import PRELUDE, Program, generate
from reference import Reference, Run
from statements import indent

BATCH = 25
SAMPLES_PER_PROOF = 64
SAMPLES_TO_INTERPRET = 4
ABORTS_PER_BATCH = 3
LEAST_SHARE = 0.2
"""Of all programs, at least this share must be `ok`, and as many `abort`."""
HANG_SECONDS = 60
SANITIZED = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"

Report = dict[str, Any]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--programs", type=int, default=500, metavar="COUNT")
    parser.add_argument("--timeout", type=float, default=0.5, metavar="SECONDS", help="for verifying one function")
    args = parser.parse_args()

    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        checker = Checker(args.silu, args.timeout, Path(folder))
        for first in range(0, args.programs, BATCH):
            programs = [generate(args.seed, number) for number in range(first, min(first + BATCH, args.programs))]
            suffix = ".py" if first // BATCH % 5 == 4 else ".si"
            os.environ.update(SILU_CACHE=folder, CFLAGS=SANITIZED if first // BATCH % 2 == 0 else "")
            checker.check(programs, suffix, Random(f"{args.seed}/inputs/{first}"))

    tally = checker.tally
    too_few = min(tally["ok"], tally["abort"]) < max(LEAST_SHARE * args.programs, 1)
    if too_few:
        print(f"too few decided: at least {LEAST_SHARE:.0%} must be ok, and as many abort")
    print(
        f"seed {args.seed}: {args.programs} programs, {tally['ok']} ok, {tally['abort']} abort, "
        f"{args.programs - tally['ok'] - tally['abort']} undecided; {tally['interpret']} calls interpreted, "
        f"{tally['run']} calls compiled, {tally['run --prove']} with --prove, "
        f"{tally['sampled']} calls against proofs, {tally['witnesses']} witnesses; "
        f"{tally['disagreements']} disagreements in {time.perf_counter() - start:.1f} s"
    )
    return int(too_few or tally["disagreements"] > 0)


class Checker:
    def __init__(self, silu: str, timeout: float, folder: Path) -> None:
        self.silu = silu
        self.timeout = timeout
        self.folder = folder
        self.suffix = ".si"
        self.tally: Counter[str] = Counter()

    def check(self, programs: list[Program], suffix: str, random: Random) -> None:
        self.suffix = suffix
        reference = Reference(self.write("batch", module_of(programs)))
        self.bisect(programs, lambda some: self.check_verdicts(some, reference, random))

        runs = [
            run for program in programs for run in reference.sample(random, program, program.name, SAMPLES_TO_INTERPRET)
        ]
        returning = {program: [run for run in runs if run.program is program and not run.error] for program in programs}
        aborting = [run for run in runs if run.error]
        # Compiled code has 64-bit ints even in a .py file.
        commands = [("interpret", ABORTS_PER_BATCH), ("run", 1), ("run --prove", 1)]
        for command, aborts in commands if suffix == ".si" else commands[:1]:
            self.bisect(programs, lambda some, how=command: self.execute(how, sum(map(returning.get, some), [])))
            # An abort ends the process, so each needs its own.
            for run in random.sample(aborting, min(len(aborting), aborts)):
                if fault := self.execute(command, [run]):
                    self.disagree(run.program, fault)

    def bisect(self, programs: list[Program], attempt: Callable[[list[Program]], str | None]) -> None:
        """Narrows a fault of a whole file, such as a crash, to the programs that cause it."""
        fault = attempt(programs)
        if fault is None:
            return
        known = self.tally["disagreements"]
        if len(programs) > 1:
            self.bisect(programs[: len(programs) // 2], attempt)
            self.bisect(programs[len(programs) // 2 :], attempt)
        if self.tally["disagreements"] == known:
            together = Program(", ".join(p.name for p in programs), "\n".join(p.source for p in programs), {})
            self.disagree(together, fault)

    def check_verdicts(self, programs: list[Program], reference: Reference, random: Random) -> str | None:
        source = module_of(programs)
        flags = ["--format", "json", "--jobs", "1", "--timeout", str(self.timeout)]
        done = self.run_silu(
            ["verify", "--no-cache", *flags, str(self.write("verified", source))], len(programs) * self.timeout * 3
        )
        if done.returncode not in (0, 1, 3) or not done.stdout:
            return f"silu verify exits {done.returncode}: {(done.stderr or done.stdout).strip()[:600]}"
        reports: list[Report] = json.loads(done.stdout)["functions"]
        for program in programs:
            own = [report for report in reports if report["name"].split("_")[0] == program.name]
            if program.name not in (report["name"] for report in own):
                self.disagree(program, "silu verify does not report it")
            for report in own:
                if report["name"] == program.name:
                    self.tally[report["verdict"]] += 1
                if report["verdict"] == "ok":
                    self.check_proof(reference.sample(random, program, report["name"], SAMPLES_PER_PROOF))
                elif report["verdict"] == "abort":
                    self.check_witnesses(program, report, source)
                elif report["verdict"] == "skipped":
                    self.disagree(program, f"{report['name']} is in the subset, but skipped: {report['reason']}")
        return None

    def check_proof(self, runs: list[Run]) -> None:
        self.tally["sampled"] += len(runs)
        if run := next((run for run in runs if run.breaks_promise), None):
            self.disagree(run.program, f"{run.function} is called ok, but raises {run.error} on\n{run.statements()}")

    def check_witnesses(self, program: Program, report: Report, source: str) -> None:
        # Each replay loads its file afresh, so give it this program alone, at the lines it had in the batch.
        padding = source[len(PRELUDE) : source.index(program.source)].count("\n")
        path = self.write("witness", PRELUDE + "\n" * padding + program.source)
        if not report["aborts"]:
            self.disagree(program, f"{report['name']} has an abort with no witness")
        for abort in report["aborts"]:
            self.tally["witnesses"] += 1
            if why := score.disproof(path, abort):
                line = source.split("\n")[abort["line"] - 1].strip()
                self.disagree(program, f"the witness for {abort['kind']} at `{line}` {why}:\n{abort['replay']}")

    def execute(self, command: str, runs: list[Run]) -> str | None:
        """How the command differs from CPython on these calls, of which only the last may fail."""
        if not runs:
            return None
        source = module_of(list(dict.fromkeys(run.program for run in runs)))
        source += "".join(f"\ndef call{n}() -> None:\n{indent(run.statements())}\n" for n, run in enumerate(runs))
        source += "".join(f"\ncall{n}()" for n in range(len(runs)))
        done = self.run_silu([*command.split(), str(self.write("executed", source + "\n"))], len(runs))
        lines = done.stdout.split("\n")
        ending = f"exit {done.returncode} {done.stderr.strip()[:600]}"
        for run, line in zip(runs, lines + [""] * len(runs), strict=False):
            if line != run.printed:
                return f"silu {command} gives {line or ending}, not {run.printed or run.error}, on\n{run.statements()}"
        last = runs[-1]
        if done.returncode != int(bool(last.error)) or last.error not in done.stderr:
            return f"silu {command} ends with {ending}, not {last.error or 'success'}, on\n{last.statements()}"
        self.tally[command] += len(runs)
        return None

    def run_silu(self, arguments: list[str], extra_seconds: float) -> subprocess.CompletedProcess[str]:
        command, seconds = [self.silu, *arguments], HANG_SECONDS + extra_seconds
        try:
            return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=seconds, check=False)
        except subprocess.TimeoutExpired:
            return subprocess.CompletedProcess(command, -1, "", f"no result in {seconds:.0f} s")

    def write(self, stem: str, source: str) -> Path:
        path = self.folder / (stem + self.suffix)
        path.write_text(source, encoding="utf-8")
        return path

    def disagree(self, program: Program, fault: str) -> None:
        self.tally["disagreements"] += 1
        print(f"--- {program.name} in a {self.suffix} file: {fault}\n\n{program.source}", flush=True)


def module_of(programs: list[Program]) -> str:
    return PRELUDE + "".join(f"\n{program.source}\n" for program in programs)


if __name__ == "__main__":
    sys.exit(main())
