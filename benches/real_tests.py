#!/usr/bin/env python3
"""Holds `silu verify` against the test suites of real packages.

    real_tests.py PINS FOLDER [--only h11 tomlkit] [--verbose]

PINS and FOLDER are as for `packages.py`. The source distributions, which have the tests, are unpacked there too.

The offline part of each suite runs under CPython, and every exception that leaves an annotated function is recorded.
It is a *crash* when it began at an operation of the package's own code, the function's arguments had their declared
types, and nothing that `ok` may assume was broken. A function that crashed and is `ok` is a violation. Other
exceptions are counted by their excuse. Exits 1 on any violation, or when a suite does not run.
"""

import argparse
import enum
import json
import os
import re
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import packages
from packages import Report

SUITES = {
    "click": ["tests", *(f"--ignore=tests/{it}.py" for it in ("test_termui", "test_utils/test_echo_via_pager"))],
    "h11": ["h11/tests", "--ignore=h11/tests/test_against_stdlib_http.py"],
    "humanize": ["tests", "--ignore=tests/test_benchmarks.py"],
    "packaging": ["tests", "--ignore=tests/property", "-k", "not comparison_ and not basic_valid_requirement"],
    "tomlkit": ["tests"],
}
"""For pytest. Left out: what opens a socket, starts a pager or needs more tools, and huge tables of valid inputs."""
TOOLS = ["freezegun==1.5.5", "pretend==1.0.9", "tomli-w==1.2.0"]
LEAST_PASSING = 0.95
"""Below this share, the recording has probably changed what the package does."""
PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]


class Excuse(enum.StrEnum):
    RAISE = "a raise statement"
    OUTSIDE = "from outside code"
    DOCUMENTED = "documented"
    PROTOCOL = "asked for by a protocol"
    SIZE = "overflow, memory or stack"
    ILL_TYPED = "ill-typed arguments"
    ILL_TYPED_EARLIER = "the test passed ill-typed arguments earlier"
    PRIVATE = "the test calls a private function"
    SUBCLASS = "the test has its own subclass"
    PATCHED = "the test patches something"


@dataclass(frozen=True)
class Escape:
    """An exception that left the function whose `def` is at this file and line."""

    file: str
    line: int
    name: str
    exception: str
    origin: str
    """The last place in the package that its traceback has."""
    operations: tuple[str, ...]
    """The expression that failed in each of the package's frames."""
    excuse: Excuse | None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pins", type=Path)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--only", nargs="+", choices=SUITES, default=SUITES, metavar="PACKAGE")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), metavar="COUNT", help="for silu verify")
    parser.add_argument("--verbose", action="store_true", help="list each crash, and each excuse that an ok needs")
    args = parser.parse_args()

    start = time.perf_counter()
    installed = {package.name: package for package in packages.install(args.pins, args.folder)}
    if not (args.folder / "test-tools").exists():
        subprocess.run([*PIP, "install", "--target", str(args.folder / "test-tools"), *TOOLS], check=True)
    exceptions: Counter[str] = Counter()
    crashed: Counter[str] = Counter()
    for name in args.only:
        record = run_suite(name, source_of(installed[name], args.folder), args.folder)
        counts, verdicts = judge(record["escapes"], installed[name], args)
        exceptions += counts
        crashed += verdicts
        print(
            f"{name}: {record['tests']['passed']} of {sum(record['tests'].values())} tests pass and enter "
            f"{record['entered']} functions; {counts.total()} exceptions leave them, of which {counts['crash']} are "
            f"crashes, in {verdicts.total()} functions",
            flush=True,
        )
    for excuse, count in exceptions.most_common():
        print(f"{count:8} {excuse}")
    print(f"{crashed.total()} functions crashed: {dict(crashed.most_common())}")
    print(f"{crashed['ok']} violations in {time.perf_counter() - start:.0f} s")
    return int(crashed["ok"] > 0)


def source_of(package: Path, folder: Path) -> Path:
    """The unpacked source distribution of the release that is installed."""
    name, _, version = package.parent.name.rpartition("-")
    home = folder / "sources" / package.parent.name
    if not home.exists():
        with tempfile.TemporaryDirectory() as scratch:
            download = ["download", "--no-deps", "--no-binary", name, "--dest", scratch, f"{name}=={version}"]
            subprocess.run([*PIP, *download], check=True)
            with tarfile.open(next(Path(scratch).iterdir())) as archive:
                archive.extractall(home, filter="data")
    return next(home.iterdir())


def run_suite(name: str, source: Path, folder: Path) -> dict[str, Any]:
    package = next(path for path in (source / "src" / name, source / name) if path.is_dir())
    path = [Path(__file__).resolve().parent, package.parent, folder / "test-tools", folder / "runnable"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path)), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    with tempfile.TemporaryDirectory() as scratch:
        output = Path(scratch, "record.json")
        command = [sys.executable, "-B", "-m", "pytest", "--quiet", "--tb=no", "-p", "no:cacheprovider"]
        command += [
            "-p",
            "real_tests_plugin",
            f"--watch={package}",
            f"--record={output}",
            f"--basetemp={scratch}/tests",
        ]
        run = subprocess.run(
            [*command, *SUITES[name]], cwd=source, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        record: dict[str, Any] = json.loads(output.read_text()) if output.exists() else {}
    if run.returncode > 1 or not record.get("entered"):
        sys.exit(f"the tests of {name} do not run:\n{(run.stdout + run.stderr).decode()[-2000:]}")
    if record["tests"]["passed"] < LEAST_PASSING * sum(record["tests"].values()):
        sys.exit(f"too many tests of {name} fail:\n{run.stdout.decode()[-2000:]}")
    return record


def judge(records: list[Any], package: Path, args: argparse.Namespace) -> tuple[Counter[str], Counter[str]]:
    """The exceptions by their excuse, and the functions that crashed by their verdict."""
    counts: Counter[str] = Counter()
    counts[Excuse.RAISE] = sum(count for fields, count, _ in records if fields["excuse"] == Excuse.RAISE)
    escapes = [(Escape(**fields), count, test) for fields, count, test in records if fields["excuse"] != Excuse.RAISE]
    chosen = sorted({f"--func={escape.name}" for escape, _, _ in escapes})
    found = packages.verify(args.silu, package, "--jobs", str(args.jobs), *chosen) if chosen else []
    reports = {(str(Path(it["file"]).relative_to(package.parent)), it["line"]): it for it in found}
    verdicts: dict[tuple[str, int], str] = {}
    shown = set()
    for escape, count, test in escapes:
        place = (escape.file, escape.line)
        report = reports.get(place) or sys.exit(f"{escape.name} at {escape.file}:{escape.line} is not in the report")
        excuse = escape.excuse or (Excuse.OUTSIDE if is_assumed(escape, report) else None)
        counts[excuse or "crash"] += count
        if not excuse:
            verdicts[place] = report["verdict"]
        is_ok = report["verdict"] == "ok"
        is_listed = (is_ok or not excuse) if args.verbose else (is_ok and not excuse)
        if is_listed and (place, excuse) not in shown:
            shown.add((place, excuse))
            print(
                f"{excuse or ('violation' if is_ok else 'crash')}: {escape.file}:{escape.line} {report['name']} is "
                f"{report['verdict']}, and has {escape.exception} from {escape.origin} in {test[:120]}"
            )
    return counts, Counter(verdicts.values())


def is_assumed(escape: Escape, report: Report) -> bool:
    """Whether it came through a call that the proof names as outside. One into C leaves no frame to tell by."""
    outside = {outline(code) for text in report["assumes"] for code in re.findall(r"^`(.*)`", text)}
    return any(outline(operation) in outside for operation in escape.operations)


def outline(code: str) -> str:
    """Without arguments, which the report shortens."""
    while (shorter := re.sub(r"\([^()]*\)", "\0", code)) != code:
        code = shorter
    return code


if __name__ == "__main__":
    sys.exit(main())
