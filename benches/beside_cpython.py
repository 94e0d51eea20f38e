#!/usr/bin/env python3
"""Times the uses of builtins in builtins.toml, compiled and under CPython. Linux only.

    benches/beside_cpython.py --silu target/release/silu [NAME...]

Both must print the same, or this exits 1. Times are the least CPU seconds of several runs.
"""

import argparse
import statistics
import sys
import tempfile
import tomllib
from pathlib import Path

from native import Failure, Meter, Run, check_same

PATIENCE_SECONDS = 3


def best(meter: Meter, repeats: int, *command: object) -> Run:
    return min((meter.run("timeout", PATIENCE_SECONDS, *command) for _ in range(repeats)), key=lambda run: run.seconds)


def main() -> int:
    programs = tomllib.loads(Path(__file__).with_name("builtins.toml").read_text(encoding="utf-8"))
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", metavar="NAME", help="all programs by default")
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--repeats", type=int, default=2)
    args = parser.parse_intermixed_args()
    if unknown := [name for name in args.names if name not in programs]:
        parser.error(f"no program is named {unknown[0]}")

    ratios, names = [], args.names or list(programs)
    with tempfile.TemporaryDirectory() as temporary:
        meter, source, executable = Meter(Path(temporary)), Path(temporary, "program.py"), Path(temporary, "program")
        for name in names:
            source.write_text(programs[name], encoding="utf-8")
            try:
                meter.run(args.silu, "build", source, "-o", executable)
                ours, theirs = best(meter, args.repeats, executable), best(meter, args.repeats, sys.executable, source)
                check_same(0, "Silu", ours, "CPython", theirs)
            except Failure as failure:
                print(f"{name:<18}FAILED: {failure}", flush=True)
                continue
            ratios.append(ours.seconds / theirs.seconds)
            print(f"{name:<18}x{ratios[-1]:.2f} ({ours.seconds:.3f} / {theirs.seconds:.3f} s)", flush=True)
    if ratios:
        print(f"geomean of {len(ratios)}: x{statistics.geometric_mean(ratios):.2f}; worst x{max(ratios):.2f}")
    return int(len(ratios) < len(names))


if __name__ == "__main__":
    sys.exit(main())
