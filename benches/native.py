#!/usr/bin/env python3
"""Compares compiled Silu with Rust on benches/programs: run time, peak memory and build time. Linux only.

    benches/native.py --silu target/release/silu [NAME...]

Each NAME.si has a twin, NAME.rs, and its sizes are in sizes.toml. Silu, Rust and CPython must print the same at the
small size, and Silu and Rust at the full size; otherwise the program is left out of the means, and this exits 1.

Times are CPU seconds, children included. Run time is the best of several runs, taken in turns so that a busy machine
slows both sides alike. Each side is built once. Needs `rustc` and `cc`.
"""

import argparse
import itertools
import statistics
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from pathlib import Path

PROGRAMS = Path(__file__).resolve().with_name("programs")
CPYTHON = [sys.executable, str(PROGRAMS.parents[1] / "tests/oracle/cpython.py")]
RUSTC = ["rustc", "-O", "--edition", "2021"]

# A child's ru_maxrss starts at the size of the process that forked it, and Python is larger than most of these
# programs. So commands are started from this small one: `meter REPORT COMMAND...`.
METER = r"""
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int argc, char **argv) {
    if (argc < 3) return 127;
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[2], argv + 2);
        perror(argv[2]);
        _exit(127);
    }
    int status;
    struct rusage usage;
    FILE *report;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || !(report = fopen(argv[1], "w"))) {
        perror("meter");
        return 127;
    }
    fprintf(report, "%f %ld\n", seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
"""


class Failure(Exception):
    """A command failed, or two sides disagree."""


@dataclass(frozen=True)
class Program:
    path: Path
    full: int
    small: int

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def group(self) -> str:
        return self.path.parent.name


@dataclass(frozen=True)
class Run:
    output: str
    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    build_seconds: float


class Meter:
    """Runs commands, and measures them."""

    def __init__(self, folder: Path) -> None:
        self.binary = folder / "meter"
        self.report = folder / "meter.txt"
        subprocess.run(["cc", "-O", "-x", "c", "-", "-o", self.binary], input=METER, text=True, check=True)

    def run(self, *arguments: object) -> Run:
        command = [str(argument) for argument in arguments]
        done = subprocess.run([self.binary, self.report, *command], capture_output=True, errors="replace", check=False)
        if done.returncode != 0:
            raise Failure(f"`{' '.join(command)}` exits {done.returncode}: {done.stderr.strip()[:400]}")
        seconds, kibibytes = map(float, self.report.read_text().split())
        return Run(done.stdout, seconds, kibibytes * 1024 / 1e6)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="of programs or their folders; all by default")
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--prove", action="store_true", help="build with `silu build --prove`")
    parser.add_argument("--repeats", type=int, default=3, help="the best time is reported")
    args = parser.parse_intermixed_args()

    programs = read_programs()
    known = dict.fromkeys(name for program in programs for name in [program.group, program.name])
    if unknown := [name for name in args.names if name not in known]:
        parser.error(f"no program is named {unknown[0]}; choose from {', '.join(known)}")
    chosen = [program for program in programs if {program.name, program.group} & set(args.names or known)]
    build = [args.silu, "build", *(["--prove"] if args.prove else [])]

    failed = 0
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        meter = Meter(folder)
        for title, group in itertools.groupby(chosen, lambda program: program.group):
            failed += report(title, list(group), build, meter, folder, args.repeats)
    return int(failed > 0)


def read_programs() -> list[Program]:
    sizes = tomllib.loads((PROGRAMS / "sizes.toml").read_text())
    return [Program(PROGRAMS / f"{name}.si", **size) for name, size in sizes.items()]


def report(title: str, programs: list[Program], build: list[str], meter: Meter, folder: Path, repeats: int) -> int:
    """Prints one table, and returns how many programs failed."""
    print(row(title, ["time, Silu / Rust", "peak memory", "build time"]), flush=True)
    ratios = []
    for program in programs:
        try:
            silu, rust = compare(program, build, meter, folder, repeats)
        except Failure as failure:
            print(row(program.name, [f"FAILED: {failure}"]), flush=True)
            continue
        pairs = list(zip(astuple(silu), astuple(rust), strict=True))
        ratios.append([ours / theirs for ours, theirs in pairs])
        cells = [
            f"x{ours / theirs:.2f} ({ours:.{digits}f} / {theirs:.{digits}f} {unit})"
            for (ours, theirs), (digits, unit) in zip(pairs, [(3, "s"), (1, "MB"), (2, "s")], strict=True)
        ]
        print(row(program.name, cells), flush=True)
    if ratios:
        columns = list(zip(*ratios, strict=True))
        print(row(f"geomean of {len(ratios)}", [f"x{statistics.geometric_mean(column):.2f}" for column in columns]))
        print(row("worst", [f"x{max(column):.2f}" for column in columns]))
    print(flush=True)
    return len(programs) - len(ratios)


def row(title: str, cells: Sequence[str]) -> str:
    return (f"{title:<16}" + "".join(f"{cell:<28}" for cell in cells)).rstrip()


def compare(program: Program, build: list[str], meter: Meter, folder: Path, repeats: int) -> tuple[Cost, Cost]:
    """The costs of Silu and of Rust."""
    silu, rust = folder / f"{program.name}-silu", folder / f"{program.name}-rust"
    silu_build = meter.run(*build, program.path, "-o", silu)
    rust_build = meter.run(*RUSTC, program.path.with_suffix(".rs"), "-o", rust)

    expected = meter.run(*CPYTHON, program.path, program.small)
    check_same(program.small, "Silu", meter.run(silu, program.small), "CPython", expected)
    check_same(program.small, "Rust", meter.run(rust, program.small), "CPython", expected)

    silu_runs, rust_runs = [], []
    for _ in range(max(repeats, 1)):
        silu_runs.append(meter.run(silu, program.full))
        rust_runs.append(meter.run(rust, program.full))
        check_same(program.full, "Silu", silu_runs[-1], "Rust", rust_runs[-1])
    return cost(silu_build, silu_runs), cost(rust_build, rust_runs)


def check_same(size: int, name: str, run: Run, other_name: str, other: Run) -> None:
    if run.output != other.output:
        raise Failure(f"at size {size}, {name} prints {run.output[:400]!r} and {other_name} {other.output[:400]!r}")


def cost(build: Run, runs: list[Run]) -> Cost:
    return Cost(min(run.seconds for run in runs), max(run.megabytes for run in runs), build.seconds)


if __name__ == "__main__":
    sys.exit(main())
