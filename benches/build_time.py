#!/usr/bin/env python3
"""Times `silu build` beside `rustc -O`, by the clock, since both use several cores.

    benches/build_time.py --silu target/release/silu [SCRIPT...]

Each NAME.rs in benches/scripts is the twin of NAME.py in tests/programs/scripts, and is timed against it. Any further
scripts are set against the twins' median.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

TWINS = Path(__file__).resolve().with_name("scripts")
SCRIPTS = TWINS.parents[1] / "tests/programs/scripts"
RUSTC = ["rustc", "-O", "--edition", "2021"]


def seconds(command: list[str], source: Path, repeats: int) -> float:
    times = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(repeats):
            start = time.perf_counter()
            subprocess.run([*command, source, "-o", Path(folder) / "program"], check=True)
            times.append(time.perf_counter() - start)
    return min(times)


def report(builds: list[tuple[Path, float, float]]) -> None:
    for script, ours, theirs in builds:
        lines = len(script.read_text().splitlines())
        print(f"{script.stem:<28}{lines:>4} lines  x{ours / theirs:.2f} ({ours:.2f} / {theirs:.2f} s)")
    ratios = [ours / theirs for _, ours, theirs in builds]
    print(f"geomean x{statistics.geometric_mean(ratios):.2f}, worst x{max(ratios):.2f}", end=", ")
    print(f"{sum(ratio <= 2 for ratio in ratios)} of {len(ratios)} within twice\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scripts", nargs="*", type=Path, metavar="SCRIPT")
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--repeats", type=int, default=3, help="the best time is reported")
    args = parser.parse_args()
    build = [args.silu, "build"]

    twinned = []
    for twin in sorted(TWINS.glob("*.rs")):
        script = SCRIPTS / f"{twin.stem}.py"
        twinned.append((script, seconds(build, script, args.repeats), seconds(RUSTC, twin, args.repeats)))
    report(twinned)
    if args.scripts:
        median = statistics.median(theirs for _, _, theirs in twinned)
        report([(script, seconds(build, script, args.repeats), median) for script in args.scripts])


if __name__ == "__main__":
    main()
