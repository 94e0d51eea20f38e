#!/usr/bin/env python3
"""Checks `silu verify` against CPython on generated projects that vary what a name means.

    bindings.py --silu target/release/silu --seed 1 --modules 20000 --jobs 2
    bindings.py --seed 1 --modules 200 --cpython-only      counts what crashes; needs no silu
    bindings.py --seed 1 --show 17                         prints one project
    bindings.py --seed 1 --first 17 --modules 1            checks that one alone

Names are bound in every kind of block and scope, rebound from other functions and files, shadowed, deleted, imported
in every way, and changed through aliases. `--modules` counts projects, of which about a third have several files.

1. No function that is called `ok` fails under CPython, alone or after other imports and calls of the project, unless
   the exception began at a `raise` statement or in outside code. Nor does top-level code that is called `ok`.
2. Every witness fails under CPython with its class of exception at its line, and forges nothing.

Exits 1 on any disagreement, and saves that project.
"""

import argparse
import contextlib
import io
import json
import re
import sys
import tempfile
import time
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

from bindings_projects import Project, generate
from bindings_runs import Runs
from check import Checker, Report

SPILLS_OVER = re.compile(
    r"builtins|attr\b|globals|locals|vars\(|__dict__|exec\(|sys\.modules|importlib|math\.\w+ =|del m"
)
"""Such code may leave Silu unsure of names in other files. In a batch, that would hide their false verdicts."""


@dataclass
class Findings:
    tally: Counter[str] = field(default_factory=Counter)
    faults: list[tuple[Project, list[str]]] = field(default_factory=list)


def main() -> int:
    args = parse_arguments()
    if args.show is not None:
        print(generate(args.seed, args.show), end="")
        return 0

    start, tally = time.perf_counter(), Counter[str]()
    numbers = range(args.first, args.first + args.modules)
    batches = [numbers[at : at + args.batch] for at in range(0, len(numbers), args.batch)]
    with ProcessPoolExecutor(args.jobs) as pool:
        for findings in pool.map(partial(check_batch, args), batches):
            tally.update(findings.tally)
            for project, faults in findings.faults:
                saved = write(project, args.save / f"seed{args.seed}_{project.number}")
                print("".join(f"--- {saved}: {fault}\n\n" for fault in faults), end="", flush=True)
                tally["disagreements"] += len(faults)

    crashing, safe = tally["crashing"], tally["safe"]
    print(
        f"seed {args.seed}: {args.modules} projects of {tally['files']} files, {tally['unimportable']} of which fail "
        f"on import; CPython crashes {crashing} functions, and not {safe}"
    )
    decided = sum(tally[f"{group} {verdict}"] for group in ("safe", "crashing") for verdict in ("ok", "abort"))
    too_few = not args.cpython_only and 100 * decided < args.at_least * (crashing + safe)
    if not args.cpython_only:
        print(
            f"{tally['crashing abort']} of the first are abort; of the others {tally['safe ok']} are ok and "
            f"{tally['safe abort']} abort; {tally['witnesses']} witnesses replayed"
        )
    if too_few:
        print(f"under {args.at_least:g}% of the functions are decided")
    print(f"{tally['disagreements']} disagreements in {time.perf_counter() - start:.1f} s")
    return int(too_few or tally["disagreements"] > 0)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=200, metavar="COUNT")
    parser.add_argument("--first", type=int, default=0, metavar="NUMBER")
    parser.add_argument("--jobs", type=int, default=1, metavar="COUNT")
    parser.add_argument("--batch", type=int, default=20, metavar="COUNT", help="of projects for one `silu verify`")
    parser.add_argument("--timeout", type=float, default=0.5, metavar="SECONDS", help="for verifying one function")
    parser.add_argument("--at-least", type=float, default=0, metavar="PERCENT", help="of functions must be decided")
    parser.add_argument("--save", type=Path, default="target/bindings", metavar="FOLDER", help="for offending projects")
    parser.add_argument("--cpython-only", action="store_true")
    parser.add_argument("--show", type=int, metavar="NUMBER")
    return parser.parse_args()


def write(project: Project, folder: Path) -> Path:
    for name, source in project.files.items():
        path = folder / f"{name}.py"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(source, encoding="utf-8")
    return folder


def check_batch(args: argparse.Namespace, numbers: range) -> Findings:
    warnings.simplefilter("ignore")
    findings, together, groups = Findings(), [], []
    for number in numbers:
        project = generate(args.seed, number)
        if SPILLS_OVER.search(str(project)):
            groups.append([project])
        else:
            together.append(project)
    for group in filter(None, [together, *groups]):
        check_together(args, group, findings)
    return findings


def check_together(args: argparse.Namespace, projects: list[Project], findings: Findings) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve()
        answer = [] if args.cpython_only else verify(args, projects, folder)
    if isinstance(answer, str) and len(projects) > 1:
        for project in projects:
            check_together(args, [project], findings)
    elif isinstance(answer, str):
        findings.faults.append((projects[0], [answer]))
    else:
        for project in projects:
            with Runs(project, folder) as runs, contextlib.redirect_stdout(io.StringIO()):
                runs.explore(Random(f"{args.seed}/walks/{project.number}"))
                count(runs, findings.tally)
                if not args.cpython_only and (faults := judge(runs, answer, findings.tally)):
                    findings.faults.append((project, faults))


def verify(args: argparse.Namespace, projects: list[Project], folder: Path) -> list[Report] | str:
    """The reports, or what went wrong."""
    for project in projects:
        write(project, folder)
    flags = ["--format", "json", "--no-config", "--jobs", "1", "--timeout", str(args.timeout)]
    done = Checker(args.silu, args.timeout, folder).run_silu(
        ["verify", "--no-cache", *flags, str(folder)], len(projects)
    )
    if done.returncode not in (0, 1, 3) or not done.stdout:
        return f"silu verify exits {done.returncode}: {(done.stderr or done.stdout).strip()[:600]}"
    return json.loads(done.stdout)["functions"]


def count(runs: Runs, tally: Counter[str]) -> None:
    tally.update(files=len(runs.sources), unimportable=len(runs.unimportable))
    callable_ones = (place for place in runs.functions if place[0] not in runs.unimportable)
    tally.update("crashing" if place in runs.crashes else "safe" for place in callable_ones)


def judge(runs: Runs, reports: list[Report], tally: Counter[str]) -> list[str]:
    """What is false or missing in the reports on this project."""
    own = {
        (report["file"], 0 if report["name"] == "<module>" else report["line"]): report
        for report in reports
        if report["file"] in runs.sources
    }
    faults = [
        f"{name} in {Path(path).name} is not in the report"
        for (path, line), (name, _) in runs.functions.items()
        if (path, line) not in own
    ]
    for (path, line), report in own.items():
        if line and path in runs.unimportable:
            continue  # Nobody can call it.
        verdict, crash = report["verdict"], runs.crashes.get((path, line))
        name = f"{report['name']} in {Path(path).name}"
        tally[f"{'crashing' if crash else 'safe'} {verdict}"] += line > 0
        if verdict == "ok" and crash:
            faults.append(f"{name} is called ok, but {crash}")
        elif verdict == "abort" and not report["aborts"]:
            faults.append(f"{name} has an abort with no witness")
        for abort in report["aborts"]:
            tally["witnesses"] += 1
            if why := runs.disproof(path, abort, is_top_level=not line):
                faults.append(f"the witness for {abort['kind']} in {name} {why}:\n{abort['replay']}")
    return faults


if __name__ == "__main__":
    sys.exit(main())
