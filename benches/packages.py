#!/usr/bin/env python3
"""Measures `silu verify` on real packages from PyPI, replaying every witness under CPython.

    packages.py PINS FOLDER coverage [--analysed 90 --decided 65 --risky 35]
    packages.py PINS FOLDER mutants MUTANTS.jsonl [--caught 50 --witnessed 25]

PINS is a requirements file, such as those in `benches/packages`. Its packages are installed under FOLDER, once.

`coverage` counts annotated functions and methods. A *risky* one has an operation of its own that can fail.
`mutants` turns one guard at a time into a constant. Each such change is known to crash its function through the
package's public interface, so `ok` is wrong. It is *caught* when the failing line is reported with the change and not
without it, and *witnessed* when that report is an abort that CPython confirms. Exits 1 on any wrong verdict.
"""

import argparse
import ast
import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/oracle"))

import score  # noqa: E402

Report = dict[str, Any]
FALLIBLE_CALLS = {"next", "int", "float", "pop", "popleft", "index", "remove"}
REPLAY = Path(__file__).with_name("replay.py")


def install(pins: Path, folder: Path) -> list[Path]:
    """Each package alone in a folder of its own, and all of them with their dependencies in `runnable`."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--target"]
    homes = {folder / pin.replace("==", "-"): ["--no-deps", pin] for pin in pins.read_text().split()}
    for home, what in {**homes, folder / "runnable": ["-r", str(pins)]}.items():
        if not home.exists():
            subprocess.run([*pip, str(home), *what], check=True, capture_output=True)
    for compiled in [path for home in homes for path in home.rglob("*.so")]:
        compiled.unlink()  # Some wheels hold a compiled copy of each module, which would run in place of the source.
    return [init.parent for home in homes for init in sorted(home.glob("*/__init__.py"))]


def definitions(node: ast.AST) -> Iterator[score.Definition]:
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, score.Definition):
            yield from definitions(child)
        elif not any(ast.unparse(decorator).endswith("overload") for decorator in child.decorator_list):
            if child.returns or any(arg.annotation for arg in ast.walk(child.args) if isinstance(arg, ast.arg)):
                yield child


def is_risky(function: score.Definition) -> bool:
    nodes = [node for statement in function.body for node in ast.walk(statement)]
    hints = [getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes]
    hints += [n.args[0] for n in nodes if isinstance(n, ast.Call) and n.args and ast.unparse(n.func).endswith("cast")]
    for node in set(nodes) - {part for hint in filter(None, hints) for part in ast.walk(hint)}:
        match node:
            case ast.Subscript(ctx=ast.Load() | ast.Del(), slice=index) if not isinstance(index, ast.Slice):
                return True
            case ast.BinOp(op=ast.Div() | ast.FloorDiv() | ast.Mod(), left=left, right=right):
                if not isinstance(left, ast.Constant) and not isinstance(right, ast.Constant):
                    return True
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in FALLIBLE_CALLS:
                return True
            case ast.Assert():
                return True
    return False


def verify(silu: str, path: Path, *flags: str) -> list[Report]:
    command = [silu, "verify", "--no-config", "--no-cache", "--format", "json", *flags, str(path)]
    run = subprocess.run(command, capture_output=True, text=True)
    if run.returncode not in (0, 1, 2, 3) or not run.stdout:
        sys.exit(f"silu verify {path} exited {run.returncode}: {run.stderr.strip()[:300]}")
    return list(json.loads(run.stdout)["functions"])


def disproof(package: Path, runnable: Path, report: Report, abort: Report) -> str | None:
    """Why CPython does not confirm this abort, or None when it does."""
    if abort["kind"] == "missing-return":
        return None
    module = ".".join(Path(report["file"]).relative_to(package.parent).with_suffix("").parts).removesuffix(".__init__")
    job = {"path": [str(package.parent), str(runnable)], "module": module, "abort": abort}
    try:
        run = subprocess.run(
            [sys.executable, "-B", REPLAY], input=json.dumps(job), capture_output=True, text=True, timeout=30
        )
    except subprocess.TimeoutExpired:
        return "does not finish"
    return (
        (run.stderr.strip().splitlines() or ["dies"])[-1] if run.returncode else score.forgery(abort["replay"], False)
    )


def percent(part: int, whole: int) -> float:
    return round(100 * part / max(whole, 1), 1)


def coverage(args: argparse.Namespace, packages: list[Path]) -> int:
    every: Counter[str] = Counter()
    risky: Counter[str] = Counter()
    places: dict[tuple[str, int], str | None] = {}
    seconds = 0.0
    for package in packages:
        start = time.perf_counter()
        reports = {(report["file"], report["line"]): report for report in verify(args.silu, package, "--timeout", "2")}
        seconds += time.perf_counter() - start
        for path in sorted(path for path in package.rglob("*.py") if "_vendored" not in path.parts):
            for function in definitions(ast.parse(path.read_bytes())):
                report = reports.get((str(path), function.lineno), {"verdict": "skipped", "aborts": []})
                every[report["verdict"]] += 1
                risky[report["verdict"]] += is_risky(function)
                for abort in report["aborts"]:
                    if (place := (abort["file"], abort["line"])) not in places:
                        places[place] = why = disproof(package, args.folder / "runnable", report, abort)
                        if why:
                            where = f"{path.relative_to(package.parent)}:{report['name']}"
                            print(f"wrong {where}: {abort['replay']!r} {why}")
    wrong = sum(why is not None for why in places.values())
    analysed = percent(every.total() - every["skipped"], every.total())
    decided, of_risky = (percent(tally["ok"] + tally["abort"], tally.total()) for tally in (every, risky))
    print(dict(every))
    print(
        f"{every.total()} functions: {analysed}% analysed, {decided}% decided, "
        f"{of_risky}% of {risky.total()} risky ones; {len(places)} failing places, {wrong} wrong; {seconds:.0f} s"
    )
    return int(wrong > 0 or analysed < args.analysed or decided < args.decided or of_risky < args.risky)


def mutants(args: argparse.Namespace, packages: list[Path]) -> int:
    tally: Counter[str] = Counter()
    records = [json.loads(line) for line in args.records.read_text().splitlines()]
    for record in records:
        original = next(package for package in packages if package.name == Path(record["file"]).parts[0])
        with tempfile.TemporaryDirectory() as scratch:
            package, path = Path(scratch, original.name), Path(scratch, record["file"])
            shutil.copytree(original, package)

            def look(path: Path = path, record: Report = record) -> tuple[Report, list[Report], list[Report]]:
                reports = verify(args.silu, path, "--timeout", "3", "--func", record["function"])
                missing: Report = {"verdict": "skipped"}
                report = next((it for it in reports if it["line"] == record["def_line"]), missing)
                aborts, open_checks = (
                    [it for it in report.get(field, []) if (it["file"], it["line"]) == (str(path), record["fails_at"])]
                    for field in ("aborts", "open_checks")
                )
                return report, aborts, open_checks

            _, *before = look()
            lines = path.read_bytes().split(b"\n")
            line = lines[record["line"] - 1]
            lines[record["line"] - 1] = line[: record["start"]] + record["becomes"].encode() + line[record["end"] :]
            path.write_bytes(b"\n".join(lines))
            report, aborts, open_checks = look()
            faults = [disproof(package, args.folder / "runnable", report, abort) for abort in aborts]
        if why := "called ok" if report["verdict"] == "ok" else next(filter(None, faults), None):
            tally["wrong"] += 1
            print(f"wrong {record['file']}:{record['line']} {record['function']}: {why}")
        elif len(aborts) > len(before[0]) or len(aborts + open_checks) > len(before[0] + before[1]):
            tally["caught"] += 1
            tally["witnessed"] += bool(aborts)
    caught, witnessed = (percent(tally[name], len(records)) for name in ("caught", "witnessed"))
    print(f"{len(records)} disabled guards: {caught}% caught, {witnessed}% witnessed, {tally['wrong']} wrong")
    return int(tally["wrong"] > 0 or caught < args.caught or witnessed < args.witnessed)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pins", type=Path)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("measure", choices=["coverage", "mutants"])
    parser.add_argument("records", type=Path, nargs="?")
    parser.add_argument("--silu", default="target/release/silu")
    for goal in ("analysed", "decided", "risky", "caught", "witnessed"):
        parser.add_argument(f"--{goal}", type=float, default=0, metavar="PERCENT")
    args = parser.parse_args()
    return {"coverage": coverage, "mutants": mutants}[args.measure](args, install(args.pins, args.folder))


if __name__ == "__main__":
    sys.exit(main())
