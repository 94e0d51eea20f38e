#!/usr/bin/env python3
"""Measures how the time and peak memory of `silu verify` grow when its input grows tenfold. Linux only.

    benches/scaling.py --silu target/release/silu

Memory is the largest sum of the resident sizes of silu and its solvers, sampled in a run of its own so that sampling
does not disturb the times. Exits 1 unless every function is proved, since giving up early would look fast.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

SAMPLE_SECONDS = 0.002


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    unproved: int


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--repeats", type=int, default=3, help="the median time is reported")
    parser.add_argument("--timeout", default="60", metavar="SECONDS", help="for verifying one function")
    args = parser.parse_args()

    shapes: list[tuple[str, Callable[[int], str], int]] = [
        ("ifs in a row", ifs_in_a_row, 20),
        ("independent functions", independent_functions, 100),
        ("chained functions", chained_functions, 100),
    ]
    command = [args.silu, "verify", "--no-cache", "--format", "json", "--jobs", "1", "--timeout", args.timeout]
    unproved = 0
    for title, source_of, size in shapes:
        small, large = (measure(command, source_of(count), args.repeats) for count in (size, size * 10))
        missed = small.unproved + large.unproved
        unproved += missed
        print(
            f"{size * 10} against {size} {title}: "
            f"time x{large.seconds / small.seconds:.1f} ({large.seconds:.3f} s / {small.seconds:.3f} s), "
            f"memory x{large.megabytes / small.megabytes:.1f} ({large.megabytes:.0f} MB / {small.megabytes:.0f} MB)"
            + (f"; {missed} NOT PROVED" if missed else ""),
            flush=True,
        )
    return int(unproved > 0)


def ifs_in_a_row(count: int) -> str:
    """Each divisor is positive only by a combination of two inequalities, which takes the solver to find."""
    branches = "".join(
        f"    if 2 * a{n} + 3 * b > {n} and a{n} < b:\n        total = total + {n + 1} + 1000 // (5 * b - {n})\n"
        for n in range(count)
    )
    parameters = "".join(f", a{n}: int" for n in range(count))
    return f"def branches(b: int{parameters}) -> int:\n    total = 0\n{branches}    return total\n"


def independent_functions(count: int) -> str:
    return "".join(function(n, "0") for n in range(count))


def chained_functions(count: int) -> str:
    return "".join(function(n, f"f{n - 1}(xs, a - 1, b)" if n else "0") for n in range(count))


def function(number: int, otherwise: str) -> str:
    return (
        f"def f{number}(xs: list[int], a: int, b: int) -> int:\n"
        f"    if 0 <= b and b + {number} < a < len(xs):\n"
        f"        return xs[a - b] // (a - b - {number})\n"
        f"    return {otherwise}\n\n\n"
    )


def measure(command: list[str], source: str, repeats: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "scaling.si"
        path.write_text(source)
        command = [*command, str(path)]
        times = []
        for _ in range(max(repeats, 1)):
            start = time.perf_counter()
            done = subprocess.run(command, capture_output=True, text=True, check=False)
            times.append(time.perf_counter() - start)
            if done.returncode not in (0, 1, 3):
                sys.exit(f"silu verify exits {done.returncode}: {(done.stderr or done.stdout)[:400]}")
        unproved = sum(report["verdict"] != "ok" for report in json.loads(done.stdout)["functions"])
        return Cost(statistics.median(times), peak_bytes(command) / 1e6, unproved)


def peak_bytes(command: list[str]) -> int:
    # The kernel's own figure is the peak of the largest process, not of their sum.
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, resident_bytes(process.pid))
            time.sleep(SAMPLE_SECONDS)
    return peak


def resident_bytes(pid: int) -> int:
    """Of this process and all its descendants."""
    folder = Path("/proc") / str(pid)
    try:
        pages = int((folder / "statm").read_text().split()[1])
        children = [child for task in (folder / "task").iterdir() for child in (task / "children").read_text().split()]
    except (FileNotFoundError, ProcessLookupError):  # It has just ended.
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") + sum(resident_bytes(int(child)) for child in children)


if __name__ == "__main__":
    sys.exit(main())
