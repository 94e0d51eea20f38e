"""Generates a module of classes, and functions that use them, from the seed and its own number alone.

- A *general* function takes objects of any subclass. It fails on one value of an expression: the rarest that CPython
  was seen to give, or one that it never gave.
- A *pinned* function builds its own objects, and asserts that a result is, or is not, what CPython computed.
- A *narrowing* function tells the members of a union apart, and may forget or confuse one.

Most failures sit behind a narrow gate, so that only the solver can find them.
"""

import sys
import types
from collections import Counter
from dataclasses import dataclass
from random import Random
from typing import Any

import inputs
import scenarios
from classes import Hierarchy, Kind, Values, Writer
from inputs import Arguments, Parameters
from programs import function
from scenarios import Scenario

PRELUDE = """\
from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple"""
FUNCTIONS = 10
OBSERVATIONS = 24
SCALARS = [Kind("int", "", ["$ + #", "abs($)"]), Kind("str", "", ["len($)", "len($.upper())"]), Kind("None", "", ["#"])]


@dataclass(frozen=True)
class Module:
    name: str
    source: str
    openings: dict[str, Arguments]
    """For each top-level function, the arguments that take it past its gate."""


def generate(seed: int, number: int) -> Module:
    random = Random(f"{seed}/module/{number}")
    kinds = [*Hierarchy(random).kinds(), *Values(random).kinds()]
    parts = [PRELUDE, *(kind.source for kind in kinds)]
    writer = Functions(random, kinds, load("\n\n\n".join(parts)))
    openings = {}
    for name in (f"f{index}" for index in range(FUNCTIONS)):
        parameters, body = random.choices([writer.general, writer.pinned, writer.narrowing], [5, 3, 2])[0]()
        openings[name] = {}
        if random.random() < 0.7:
            gate = inputs.random_gate(random, ("k", "m"))
            parameters, openings[name] = parameters | {"k": "int", "m": "int"}, gate.opening
            body = [f"if not ({gate.condition}):\n    return 0", *body]
        parts.append(function(name, parameters, "int", "\n".join(body)).rstrip())
    return Module(f"m{number}", "\n\n\n".join(parts) + "\n", openings)


def load(source: str, filename: str = "<generated>") -> dict[str, Any]:
    module = sys.modules["generated"] = types.ModuleType("generated")  # `dataclass` looks for it there.
    module.__file__ = filename
    exec(compile(source, filename, "exec"), vars(module))
    return vars(module)


class Functions(Writer):
    """Each family gives the parameters and the statements of one function."""

    def __init__(self, random: Random, kinds: list[Kind], namespace: dict[str, Any]) -> None:
        super().__init__(random)
        concrete = Scenario(random, namespace).concrete
        self.kinds = [kind for kind in kinds if kind.uses and concrete(namespace[kind.name])]
        self.namespace = namespace

    def general(self) -> tuple[Parameters, list[str]]:
        kind = self.random.choice([self.kinds[0], *self.kinds])
        parameters = dict.fromkeys(["a", "b"][: self.random.randint(1, 2)], kind.name)
        body = self.computation(kind, list(parameters))
        exec(function("observed", parameters, "int", "\n".join([*body, "return value"])), self.namespace)
        seen: Counter[int] = Counter()
        for _ in range(OBSERVATIONS):
            scenario = Scenario(self.random, self.namespace)
            scenario.call("observed", {})
            seen.update(map(int, scenarios.run(scenario.statements, self.namespace).printed))
        unseen = next(value for value in range(min(seen, default=0), sys.maxsize) if value not in seen)
        fatal = seen.most_common()[-1][0] if seen and self.chance(0.35) else unseen
        endings = [f"return 100 // (value - {fatal})", f"assert value != {fatal}\nreturn value"]
        return parameters, [*body, self.random.choice(endings)]

    def pinned(self) -> tuple[Parameters, list[str]]:
        kind, scenario = self.random.choice(self.kinds), Scenario(self.random, self.namespace)
        objects = [scenario.value(self.namespace[kind.name]) for _ in range(self.random.randint(1, 2))]
        body = [*scenario.statements, *self.computation(kind, objects)]
        printed = scenarios.run([*body, "print(value)"], self.namespace).printed
        claims = [f"assert value {'==' if self.chance(0.6) else '!='} {value}" for value in printed]
        return {}, [*body, *claims, "return value"]

    def computation(self, kind: Kind, objects: list[str]) -> list[str]:
        """Statements that may change the objects, and then set `value`."""
        count = self.random.choice((0, 0, 1, 2)) if kind.changes else 0
        changes = [self.fill(self.random.choice(kind.changes), objects, []) for _ in range(count)]
        first, second = (self.fill(self.random.choice(kind.uses), objects, []) for _ in range(2))
        if self.chance(0.2):  # What was read before a change may be stale after it.
            return [f"before = {first}", *changes, f"value = {first} - before"]
        below = [it for it in self.kinds if it is not kind and self.is_below(it, kind)]
        if below and self.chance(0.25):
            narrow = self.random.choice(below)
            use = self.fill(self.random.choice(narrow.uses), objects[:1], [])
            return [*changes, f"value = {use} if isinstance({objects[0]}, {narrow.name}) else {second}"]
        return [*changes, f"value = {first} * 10 + {second}" if self.chance(0.3) else f"value = {first}"]

    def is_below(self, kind: Kind, base: Kind) -> bool:
        return issubclass(self.namespace[kind.name], self.namespace[base.name])

    def narrowing(self) -> tuple[Parameters, list[str]]:
        pool = SCALARS if self.chance(0.4) else [*self.kinds, *SCALARS]
        members = self.random.sample(pool, self.random.randint(2, 3))
        members.sort(key=lambda kind: kind.name == "None")
        annotation = " | ".join(kind.name for kind in members)
        self.random.shuffle(members)
        *tested, last = members
        if self.chance(0.4):
            del tested[self.random.randrange(len(tested))]
        body = []
        for kind in tested:
            test = "a is None" if kind.name == "None" else f"isinstance(a, {kind.name})"
            body.append(f"if {test}:\n    return {self.fill(self.random.choice(kind.uses), ['a'], [])}")
        # Only the members' own uses, so that a forgotten one fails and does not just give another type.
        uses = [use for use in last.uses if use.startswith("$.")] or last.uses
        return {"a": annotation}, [*body, f"return {self.fill(self.random.choice(uses), ['a'], [])}"]
