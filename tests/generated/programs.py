"""Generates small typed programs of three families, each from the seed and its own number alone.

- A *trap* is one of `traps.py`, or a near twin of it that fails.
- A *free* program is random statements whose guards are right or off by one.
- A *pinned* program runs random statements on one input, and asserts that the result is, or is not, what CPython
  computed. A prover that gets any operation on the way wrong calls the second form `ok`.

Most failures sit behind a narrow gate, so that only the solver can find them.
"""

from dataclasses import dataclass
from random import Random
from typing import Any

import inputs
from expressions import GUARD, Expressions
from inputs import BOOL, BOX, DICT, FLOAT, INT, LIST, SET, STR, Arguments, Parameters
from statements import Statements, indent
from traps import TRAPS

PRELUDE = """\
import math
from dataclasses import dataclass

from silu import ensure, require


@dataclass
class Box:
    value: int
    items: list[int]


@dataclass
class Node:
    value: int
    next: "Node | None"

"""
THEMES: list[Parameters] = [
    {},
    {"flag": BOOL},
    {"x": FLOAT},
    {"s": STR},
    {"maybe": inputs.OPTIONAL, "pair": inputs.PAIR},
    {"xs": LIST},
    {"xs": LIST, "ys": LIST},
    {"xs": LIST, "ys": LIST},
    {"xs": LIST, "grid": inputs.GRID},
    {"d": DICT, "e": DICT},
    {"seen": SET, "other": SET},
    {"p": BOX, "q": BOX},
    {"xs": LIST, "p": BOX},
    {"node": inputs.CHAIN, "maybe": inputs.OPTIONAL},
]
HELPER_PARAMETERS = {LIST: "list", DICT: "dict", SET: "set", BOX: "box"}
RESULTS = (INT, BOOL, FLOAT, STR)

_prelude: dict[str, Any] = {"__name__": __name__}
exec(PRELUDE.replace("from silu import ensure, require", ""), _prelude)  # noqa: S102


@dataclass(frozen=True, eq=False)
class Program:
    name: str
    """The main function. The names of its helpers start with this and an underscore."""
    source: str
    opening: Arguments
    """Values for some parameters of the main function, which take it past its gate."""


def generate(seed: int, number: int) -> Program:
    random, name = Random(f"{seed}/{number}"), f"p{number}"
    turn, family = divmod(number, 4)
    if family == 0:
        return trap(random, name, turn)
    return random.choice((free, pinned))(random, name)


def trap(random: Random, name: str, turn: int) -> Program:
    """Deals the traps in order, failing twins first, so that even a short run meets every one."""
    lap, position = divmod(turn, len(TRAPS))
    text = TRAPS[position].strip()
    guards = list(GUARD.finditer(text))
    if lap % 2 == 0:
        flaw = random.choice(guards)
        text = text[: flaw.start()] + random.choice(flaw[1].split(" ~ ")[1:]).strip() + text[flaw.end() :]
    lines = [line for line in text.split("\n") if not line.lstrip().startswith("# ")]
    text = Expressions(random, {}, flaw_rate=0).fill("\n".join(lines), 0)
    gate = inputs.random_gate(random, ("k", "m"))
    text = text.replace("GATE", f"if not ({gate.condition}):\n        return 0")
    text = text.replace("def NAME(", "def NAME(k: int, m: int, ")
    return Program(name, text.replace("NAME", name) + "\n", gate.opening)


def free(random: Random, name: str) -> Program:
    parameters = {"a": INT, "b": INT, **random.choice(THEMES)}
    helper, body, result = random_body(random, name, parameters, flaw_rate=random.choice((0, 0.7, 0.9)))
    head = random.choice(("", "", "", "require(a != b)\n", "require(0 <= a < 100)\n"))
    opening: Arguments = {}
    if random.random() < 0.6:
        gate = inputs.random_gate(random, ("k", "m"))
        parameters, opening = {**parameters, "k": INT, "m": INT}, gate.opening
        head += f"if not ({gate.condition}):\n    return None\n"
    source = function(name, parameters, f"tuple[int, {result}] | None", f"{head}{body}\nreturn (total, last)")
    return Program(name, helper + source, opening)


def pinned(random: Random, name: str) -> Program:
    theme = random.choice(THEMES)
    parameters = {"a": INT, "b": INT, **theme}
    helper, body, result = random_body(random, name, parameters, flaw_rate=0.05)
    gate = inputs.random_gate(random, ("a", "b"))
    opening = {**inputs.sample_arguments(random, parameters), **gate.opening}

    namespace = {**_prelude, "require": lambda _: None}
    values: dict[str, Any] = {}
    for parameter, argument in opening.items():
        values[parameter] = eval(argument, namespace, values)
    conditions = [gate.condition, *(pin for parameter in theme for pin in inputs.pins(parameter, values[parameter]))]
    exec(helper + function(name, parameters, "object", f"{body}\nreturn (total, last)"), namespace)  # noqa: S102
    try:
        total, last = namespace[name](**values)
    except (ArithmeticError, AssertionError, AttributeError, LookupError, TypeError, ValueError):
        claim = "pass"  # It fails already.
    else:
        same = f"total == {total} and {inputs.pins('last', last)[0]}"
        claim = f"assert {same}" if random.random() < 0.45 else f"assert not ({same})"

    text = f"if not ({' and '.join(conditions)}):\n    return None\n{body}\n{claim}\nreturn (total, last)"
    return Program(name, helper + function(name, parameters, f"tuple[int, {result}] | None", text), opening)


def random_body(random: Random, name: str, parameters: Parameters, flaw_rate: float) -> tuple[str, str, str]:
    """A helper (often none), statements that set `total` and `last`, and the type of `last`."""
    helper, calls = "", []
    if random.random() < 0.25:
        shared = [kind for kind in parameters.values() if kind in HELPER_PARAMETERS]
        own = {"n": INT, **dict(zip(("target", "source"), shared, strict=False))}
        block = Statements(Expressions(random, dict(own), flaw_rate), []).block(random.randint(1, 2), depth=0)
        helper = function(f"{name}_step", own, INT, f"total = 0\n{block}\nreturn total") + "\n"
        calls = [f"total += {name}_step({', '.join(['@int', *(f'${HELPER_PARAMETERS[kind]}' for kind in shared)])})"]
    expressions = Expressions(random, dict(parameters), flaw_rate)
    block = Statements(expressions, calls).block(random.randint(2, 3), depth=2)
    result = random.choice([INT, *(kind for kind in parameters.values() if kind in RESULTS and kind != INT), BOOL])
    return helper, f"total = 0\n{block}\nlast = {expressions.of(result, 2)}", result


def function(name: str, parameters: Parameters, returns: str, body: str) -> str:
    signature = ", ".join(f"{parameter}: {kind}" for parameter, kind in parameters.items())
    return f"def {name}({signature}) -> {returns}:\n{indent(body)}\n"
