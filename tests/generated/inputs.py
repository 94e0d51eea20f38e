"""Samples arguments for generated functions. They are source text, so that CPython and silu read the same thing."""

from dataclasses import dataclass
from random import Random
from typing import Any

INT, FLOAT, BOOL, STR = "int", "float", "bool", "str"
OPTIONAL, PAIR, LIST, GRID = "int | None", "tuple[int, int]", "list[int]", "list[list[int]]"
DICT, SET, BOX, CHAIN = "dict[int, int]", "set[int]", "Box", "Node | None"
MUTABLE = (LIST, GRID, DICT, SET, BOX)

WIDE_INTS = (-1000, -129, -64, 63, 100, 255, 2**31, -(2**31) - 1, 2**40 + 3, -(2**53) - 1)
FLOATS = ("0.0", "-0.0", "0.5", "-0.5", "1.0", "-1.0", "2.5", "-7.25", "0.1", "1e+16", "5e-324")
SPECIAL_FLOATS = ("math.inf", "-math.inf", "math.nan")
CHARACTERS = "aabb01 ,-Zß²é"

Parameters = dict[str, str]
"""Each parameter's annotation, by name."""

Arguments = dict[str, str]
"""Each parameter's value as an expression, which may name an earlier parameter in order to alias it."""


@dataclass(frozen=True)
class Gate:
    """A condition on two ints that random inputs miss, and the only arguments that meet it."""

    condition: str
    opening: Arguments


def sample_arguments(random: Random, parameters: Parameters) -> Arguments:
    arguments: Arguments = {}
    for name, kind in parameters.items():
        aliases = aliases_for(kind, {earlier: parameters[earlier] for earlier in arguments})
        arguments[name] = random.choice(aliases) if aliases and random.random() < 0.4 else literal(random, kind)
    return arguments


def aliases_for(kind: str, earlier: Parameters) -> list[str]:
    aliases = [name for name, other in earlier.items() if other == kind and kind in MUTABLE]
    for name in (name for name, other in earlier.items() if other == LIST):
        aliases += {GRID: [f"[{name}]", f"[[1], {name}]"], BOX: [f"Box(1, {name})"]}.get(kind, [])
    return aliases


def literal(random: Random, kind: str) -> str:
    def small() -> int:
        return int(random.random() * 10) - 4

    size = random.choice((0, 1, 1, 2, 2, 3, 4))
    if kind == INT:
        return str(random.choice(WIDE_INTS) if random.random() < 0.08 else small())
    if kind == FLOAT:
        return random.choice(FLOATS + SPECIAL_FLOATS)
    if kind == BOOL:
        return random.choice(("True", "False"))
    if kind == STR:
        return repr("".join(random.choices(CHARACTERS, k=size)))
    if kind == OPTIONAL:
        return random.choice(("None", "0", str(small())))
    if kind == PAIR:
        return str((small(), small()))
    if kind == LIST:
        return str([small() for _ in range(size)])
    if kind == GRID:
        if random.random() < 0.3:
            return f"[{[small(), small()]}] * 2"  # The same row twice.
        return f"[{', '.join(literal(random, LIST) for _ in range(min(size, 3)))}]"
    if kind == DICT:
        return str({small(): small() for _ in range(size)})
    if kind == SET:
        return str({small() for _ in range(size)})
    if kind == BOX:
        return f"Box({small()}, {literal(random, LIST)})"
    if kind == CHAIN:
        return f"Node({small()}, {literal(random, CHAIN)})" if random.random() < 0.6 else "None"
    raise ValueError(f"no literal of type {kind}")


def narrow_gate(names: tuple[str, str], values: tuple[int, int], weight: int) -> Gate:
    """Two linear equations, so that neither value can be read off the source as a constant."""
    (first, second), (x, y) = names, values
    condition = f"{first} * {weight} + {second} == {x * weight + y} and {first} - {second} == {x - y}"
    return Gate(condition, {first: str(x), second: str(y)})


def random_gate(random: Random, names: tuple[str, str]) -> Gate:
    wide, narrow = random.randint(300, 4000), random.randint(2, 9)
    return narrow_gate(names, (wide * random.choice((-1, 1)), narrow * random.choice((-1, 1))), random.randint(2, 7))


def pins(path: str, value: Any) -> list[str]:
    """Conditions that fix the contents of a value, and leave open what it aliases."""
    if value is None:
        return [f"{path} is None"]
    if isinstance(value, int | float | str | tuple):
        return [f"{path} != {path}"] if repr(value) == "nan" else [f"{path} == {constant(value)}"]
    if isinstance(value, list):
        items = [pin for index, item in enumerate(value) for pin in pins(f"{path}[{index}]", item)]
        return [f"len({path}) == {len(value)}", *items]
    if isinstance(value, dict):
        entries = [f"{key} in {path} and {path}[{key}] == {item}" for key, item in value.items()]
        return [f"len({path}) == {len(value)}", *entries]
    if isinstance(value, set):
        return [f"len({path}) == {len(value)}", *(f"{item} in {path}" for item in sorted(value))]
    fields = [pin for field, item in vars(value).items() for pin in pins(f"{path}.{field}", item)]
    return [f"{path} is not None", *fields] if hasattr(value, "next") else fields


def constant(value: object) -> str:
    text = repr(value)
    return text.replace("inf", "math.inf") if isinstance(value, float) else text
