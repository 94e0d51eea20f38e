#!/usr/bin/env python3
"""Checks `silu verify` against CPython on generated functions that test, assign and use variables of union types.

    narrowing.py --silu target/release/silu --seed 1 --modules 200

No function that is called `ok` fails on a sample of each member of its unions, and every witness fails at its line.
Exits 1 on any disagreement, and saves that module.
"""

import argparse
import itertools
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import modules
import scenarios
from check import Checker
from scenarios import Outcome
from verdicts import Verdicts

FUNCTIONS_IN_A_MODULE = 8
PRELUDE = """
class Node:
    def __init__(self, size: int) -> None:
        self.size = size


class Stack(list[int]):
    def top(self) -> int:
        return self[-1] if self else 0
"""
SAMPLES = {
    "int": ["0", "3", "True"],
    "str": ["''", "'ab'"],
    "list[int]": ["[]", "[1]", "Stack([2])"],
    "Node": ["Node(1)"],
    "Stack": ["Stack()", "Stack([2])"],
    "None": ["None"],
}
USES = {"int": "{} + 1", "str": "len({}.upper())", "list[int]": "{}.count(0)", "Node": "{}.size", "Stack": "{}.top()"}
VARIABLES = ("a", "b")


def indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class Function:
    """`a` and `b` share one union. A use often follows a test for its type, and something may come between them."""

    def __init__(self, random: Random, name: str) -> None:
        self.random, self.name = random, name
        self.members = random.sample(list(SAMPLES), random.randint(2, 3))
        self.usable = [member for member in self.members if member in USES]
        union = " | ".join(self.members)
        body = ["total = 0", *self.block(3), "return total"]
        self.source = "\n".join([f"def {name}(a: {union}, b: {union}, flag: bool) -> int:", *indent(body)])

    def calls(self) -> list[str]:
        values = [value for member in self.members for value in SAMPLES[member]]
        return [f"{self.name}({a}, {b}, {flag})" for a, b, flag in itertools.product(values, values, (False, True))]

    def block(self, depth: int) -> list[str]:
        return [line for _ in range(self.random.randint(1, 2)) for line in self.statement(depth)]

    def statement(self, depth: int) -> list[str]:
        pick = self.random.choice
        name, member = pick(VARIABLES), pick(self.usable)
        value = pick([pick(VARIABLES), pick(SAMPLES[member]), pick(SAMPLES[pick(self.members)])])
        if depth == 0:
            return [pick([f"{name} = {value}", "a, b = b, a", "total += 1", "total += 2"])]
        test, use = self.test(name, member), USES[member].format(name)
        inner, used = self.block(depth - 1), f"total += {use}"
        return pick(
            [
                [f"if {test}:", *indent([*inner, used])],
                [f"if {test}:", *indent([used]), "else:", *indent(inner)],
                [f"if not ({test}):", "    return total", *inner, used],
                [f"if not ({test}):", f"    {name} = {value}", used],
                [f"total += {use} if {test} else 0"],
                [f"if {test} and {use} > 0:", *indent(inner)],
                [f"if {test}:", *indent(["for _ in range(2):", *indent([used, *inner])])],
                [
                    "for _ in range(2):",
                    *indent([*inner, f"if not ({test}):", f"    {pick(['break', 'continue'])}", used]),
                ],
                [f"if {test}:", *indent(["try:", *indent([*inner, "total //= flag"]), "except ZeroDivisionError:"])]
                + indent(indent([used])),
                [f"{name} = {pick(SAMPLES[member])}", *inner, used],
                self.statement(0),
            ]
        )

    def test(self, name: str, member: str) -> str:
        exact = f"isinstance({name}, {member.removesuffix('[int]')})"
        other = self.random.choice(self.usable).removesuffix("[int]")
        loose = [name, f"{name} is not None", f"not isinstance({name}, {other})", f"({exact} or flag)"]
        return self.random.choice([exact, exact, exact, f"flag and {exact}", f"{name} and {exact}", *loose])


def crashes_in(functions: list[Function], source: str, path: Path) -> dict[str, Outcome]:
    namespace = modules.load(source, str(path))
    outcomes = ((it.name, scenarios.run([call], namespace)) for it in functions for call in it.calls())
    return {name: outcome for name, outcome in outcomes if outcome.error}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=20, metavar="COUNT")
    parser.add_argument("--timeout", type=float, default=1, metavar="SECONDS", help="for verifying one function")
    parser.add_argument("--at-least", type=float, default=0, metavar="PERCENT", help="of functions must be decided")
    parser.add_argument("--save", type=Path, default="target/narrowing", metavar="FOLDER", help="for offending modules")
    args = parser.parse_args()

    tally: Counter[str] = Counter()
    disagreements = 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Checker(args.silu, args.timeout, Path(folder))
        runner.suffix = ".py"
        for number in range(args.modules):
            random = Random(f"{args.seed}/{number}")
            functions = [Function(random, f"f{index}") for index in range(FUNCTIONS_IN_A_MODULE)]
            source = "\n\n\n".join([PRELUDE.strip(), *(function.source for function in functions)]) + "\n"
            verdicts = Verdicts(runner, runner.write(f"narrowing_{args.seed}_{number}", source))
            faults = verdicts.check(crashes_in(functions, source, verdicts.path))
            tally.update(verdicts.reports[function.name]["verdict"] for function in functions if verdicts.reports)
            disagreements += len(faults)
            if faults:
                saved = args.save / verdicts.path.name
                args.save.mkdir(parents=True, exist_ok=True)
                saved.write_text(source, encoding="utf-8")
                print("".join(f"--- {saved}: {fault}\n\n" for fault in faults), end="", flush=True)

    print(f"seed {args.seed}: {dict(tally.most_common())}; {disagreements} disagreements")
    too_few = 100 * (tally["ok"] + tally["abort"]) < args.at_least * tally.total()
    if too_few:
        print(f"under {args.at_least:g}% of the functions are decided")
    return int(too_few or disagreements > 0)


if __name__ == "__main__":
    sys.exit(main())
