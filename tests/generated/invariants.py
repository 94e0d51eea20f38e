#!/usr/bin/env python3
"""Checks class invariants and private functions against CPython, on generated classes.

    invariants.py --silu target/release/silu --seed 1 --modules 200
    invariants.py --seed 1 --show 17

Each class keeps a few facts by its usual statements, and now and then has one that breaks a fact: at once, on the way
to an exception, through an alias or in a private helper. CPython explores the states that short sequences of public
calls reach. No method that an exception comes out of may be `ok`, and every witness must fail.
"""

import argparse
import copy
import itertools
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "oracle"))

import modules
import score
from check import Checker
from scenarios import Outcome
from verdicts import Verdicts

ARGUMENTS = (-1, 0, 1, 2)
DEPTH = 4
MAX_STATES = 300

# For each fact: how it starts, what keeps it, what may break it, and what needs it.
FACTS = [
    (
        "self._xs: list[int] = [0, 1]\nself._at = 0",
        [
            "self._xs.append(n)",
            "self._at = n % len(self._xs)",
            "if self._at + 1 < len(self._xs):\n    self._at += 1",
            "if len(self._xs) > 1:\n    self._xs.pop()\n    self._at = 0",
            "self._xs = [n]\nself._at = 0",
        ],
        [
            "self._at += 1",
            "self._at = n",
            "if len(self._xs) > 1:\n    self._xs.pop()",
            "view = self._xs\nview.clear()",
            "self._at += 5\nif n < 0:\n    raise ValueError\nself._at -= 5",
            "other._xs = self._xs",
            "for _ in range(n):\n    self._at += 1",
        ],
        ["return self._xs[self._at]", "return n // len(self._xs)", "return max(self._xs)"],
    ),
    (
        'self._name: str | None = "a"\nself._is_open = True',
        [
            'self._name = "b"',
            "self._name = None\nself._is_open = False",
            'self._name = "c"\nself._is_open = True',
            "self._is_open = False",
        ],
        [
            "self._name = None",
            "self._is_open = n > 0",
            'self._name = None\nif n == 1:\n    raise ValueError\nself._name = "d"',
            "other._name = None",
        ],
        ["return len(self._name) if self._is_open else 0"],
    ),
    (
        "self._all: dict[int, int] = {}\nself._some: set[int] = set()",
        [
            "self._all[n] = n",
            "if n in self._all:\n    self._some.add(n)",
            "self._some.discard(n)\nself._all.pop(n, None)",
            "self._some.clear()",
        ],
        ["self._some.add(n)", "self._all.pop(n, None)", "self._all = {}", "self._some = other._some"],
        ["return self._all[n] if n in self._some else 0", "return sum(self._all[k] for k in self._some)"],
    ),
    (
        "self._keys: list[int] = []\nself._values: list[int] = []",
        [
            "self._keys.append(n)\nself._values.append(n)",
            "if self._keys:\n    self._keys.pop()\n    self._values.pop()",
            "self._keys, self._values = [], []",
        ],
        [
            "self._keys.append(n)",
            "self._keys.append(n)\nself._values.append(6 // n)",
            "self._values = self._values[1:]",
            "self._values = other._values",
        ],
        ["return self._values[len(self._keys) - 1] if self._keys else 0"],
    ),
    (
        "self._size = 1",
        ["self._size += 1", "self._size = max(n, 1)", "if self._size > 1:\n    self._size -= 1"],
        ["self._size -= 1", "self._size = n", "self._size *= n", "other._size = self._size - 1"],
        ["return n % self._size"],
    ),
]


def generate(seed: int, number: int) -> str:
    random, methods = Random(f"{seed} {number}"), []
    facts = random.sample(FACTS, random.randint(1, 2))
    for index in range(random.randint(2, 4)):
        _, keeping, breaking, _ = random.choice(facts)
        methods += method(
            random, f"change{index}", random.choice(breaking if random.random() < 0.2 else keeping), "None"
        )
    for index, (*_, needing) in enumerate(facts):
        methods += method(random, f"read{index}", random.choice(needing), "int")
    start = "def __init__(self) -> None:\n" + indented("\n".join(fact[0] for fact in facts))
    return "class Thing:\n" + indented("\n\n".join([start, *methods])) + "\n"


def method(random: Random, name: str, body: str, result: str) -> list[str]:
    """A public method, which may leave its work to a private one."""
    other = ', other: "Thing"' * ("other" in body)
    head = f"(self, n: int{other}) -> {result}:\n"
    if random.random() < 0.7:
        return [f"def {name}{head}{indented(body)}"]
    call = f"return self._{name}({random.choice(['n', 'n', 'abs(n) + 1'])}{', other' * bool(other)})"
    return [f"def {name}{head}{indented(call)}", f"def _{name}{head}{indented(body)}"]


def indented(code: str) -> str:
    return textwrap.indent(code, "    ")


def crashes_in(source: str, filename: str) -> dict[str, Outcome]:
    """Breadth first, over the states of two objects."""
    thing = modules.load(source, filename)["Thing"]
    calls = [
        f"{receiver}.{name}({n}{other})"
        for name, function in vars(thing).items()
        if not name.startswith("_")
        for other in ([", a", ", b"] if function.__code__.co_argcount == 3 else [""])
        for receiver, n in itertools.product("ab", ARGUMENTS)
    ]
    compiled = {call: compile(call, "<call>", "eval") for call in calls}
    crashes: dict[str, Outcome] = {}
    states, seen = [({"a": thing(), "b": thing()}, ["a, b = Thing(), Thing()"])], set()
    for objects, history in itertools.islice(states, MAX_STATES):
        for call in calls:
            after = copy.deepcopy(objects)
            try:
                eval(compiled[call], {}, after)
            except Exception as error:
                frames = [frame for frame in score.frames_of(error) if frame.filename == filename]
                is_chosen = source.split("\n")[(frames[-1].lineno or 0) - 1].strip().startswith("raise ")
                for frame in [] if is_chosen else frames:
                    crashes.setdefault(f"Thing.{frame.name}", Outcome([*history, call], [], error))
            values = [*vars(after["a"]).values(), *vars(after["b"]).values()]
            state = repr(values), tuple(x is y for x, y in itertools.combinations(values, 2))
            if state not in seen and len(history) < DEPTH:
                seen.add(state)
                states.append((after, [*history, call]))
    return crashes


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--silu", default="target/release/silu")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--modules", type=int, default=20, metavar="COUNT")
    parser.add_argument("--at-least", type=float, default=0, metavar="PERCENT", help="of the readers must be decided")
    parser.add_argument("--show", type=int, metavar="NUMBER")
    args = parser.parse_args()
    if args.show is not None:
        print(generate(args.seed, args.show), end="")
        return 0

    readers: Counter[str] = Counter()
    disagreements = 0
    with tempfile.TemporaryDirectory() as folder:
        runner = Checker(args.silu, 2, Path(folder))
        runner.suffix = ".py"
        for number in range(args.modules):
            source = generate(args.seed, number)
            verdicts = Verdicts(runner, runner.write(f"invariants_{args.seed}_{number}", source))
            for fault in verdicts.check(crashes_in(source, str(verdicts.path))):
                disagreements += 1
                print(f"--- module {number}: {fault}\n", flush=True)
            readers.update(report["verdict"] for name, report in verdicts.reports.items() if ".read" in name)
    print(f"seed {args.seed}: {args.modules} modules; readers {dict(readers)}; {disagreements} disagreements")
    return int(disagreements > 0 or 100 * (readers["ok"] + readers["abort"]) < args.at_least * readers.total())


if __name__ == "__main__":
    sys.exit(main())
