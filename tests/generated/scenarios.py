"""Uses a loaded module as its client could: builds objects with their constructors, and calls what is public.

A scenario is source text, so that CPython and silu read the same thing. Its values follow the module's annotations.
"""

import enum
import inspect
import traceback
import types
import typing
from dataclasses import dataclass
from random import Random
from typing import Any

from inputs import Arguments

SPECIAL_METHODS = {
    "__len__": "len({})",
    "__bool__": "bool({})",
    "__getitem__": "{}[{}]",
    "__contains__": "{1} in {0}",
    "__eq__": "{} == {}",
    "__lt__": "{} < {}",
    "__add__": "{} + {}",
    "__rmul__": "{1} * {0}",
    "__neg__": "-{}",
}
STRINGS = ("", "a", "ab", "7")


@dataclass(frozen=True)
class Outcome:
    """What CPython made of some statements."""

    statements: list[str]
    """Up to the one that failed."""
    printed: list[str]
    error: Exception | None


def run(statements: list[str], namespace: dict[str, Any]) -> Outcome:
    printed: list[str] = []
    names = {"print": lambda value: printed.append(str(value))}
    for count, statement in enumerate(statements, 1):
        try:
            exec(statement, namespace, names)
        except Exception as error:
            return Outcome(statements[:count], printed, error)
    return Outcome(statements, printed, None)


def frames_in(error: Exception, filename: str) -> list[traceback.FrameSummary]:
    return [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == filename]


class Scenario:
    """Statements under construction."""

    def __init__(self, random: Random, namespace: dict[str, Any]) -> None:
        self.random = random
        self.namespace = namespace
        self.statements: list[str] = []
        module = namespace["__name__"]
        self.classes = [it for it in namespace.values() if isinstance(it, type) and it.__module__ == module]

    def call(self, function: str, fixed: Arguments) -> None:
        self.statements.append(f"print({function}({', '.join(self.arguments(self.namespace[function], fixed))}))")

    def use(self, kind: type, steps: int) -> None:
        """Builds an object of exactly this class, and prints what its members give."""
        variable = self.build(kind)
        for _ in range(steps):
            self.step(variable, kind)

    def value(self, hint: Any, depth: int = 0) -> str:
        """An expression of this type. The statements that it needs are added first."""
        if isinstance(hint, types.UnionType) or typing.get_origin(hint) is typing.Union:
            return self.value(self.random.choice(typing.get_args(hint)), depth)
        if hint is object:
            return self.value(self.random.choice([int, *self.concrete(object)]), depth)
        if hint is int:
            return str(self.random.randint(-2, 4))
        if hint is str:
            return repr(self.random.choice(STRINGS))
        if hint is types.NoneType:
            return "None"
        kind = self.random.choice(self.concrete(hint))
        variable = self.build(kind)
        for _ in range(self.random.choice((0, 0, 1, 2)) if depth == 0 else 0):
            self.step(variable, kind, prints=False)
        return variable

    def concrete(self, base: type) -> list[type]:
        return [kind for kind in self.classes if issubclass(kind, base) and not inspect.isabstract(kind)]

    def build(self, kind: type) -> str:
        if issubclass(kind, enum.Enum):
            source = f"{kind.__name__}.{self.random.choice(list(kind.__members__))}"
        elif issubclass(kind, tuple):
            source = f"{kind.__name__}({', '.join(self.value(int) for _ in kind._fields)})"
        else:
            arguments = [] if kind.__init__ is object.__init__ else self.arguments(kind.__init__, {}, depth=1)
            source = f"{kind.__name__}({', '.join(arguments)})"
        variable = f"v{len(self.statements)}"
        self.statements.append(f"{variable} = {source}")
        return variable

    def step(self, variable: str, kind: type, prints: bool = True) -> None:
        """Uses one method, property or setter that the module's source gives the class."""
        own = {name: it for base in reversed(kind.__mro__) if base in self.classes for name, it in vars(base).items()}
        names = [name for name, member in own.items() if self.is_usable(name, member)]
        if not names:
            return
        name = self.random.choice(names)
        member = own[name]
        if isinstance(member, property) and member.fset and self.random.random() < 0.6:
            self.statements.append(f"{variable}.{name} = {self.value(int)}")
            return
        function = function_of(member)
        arguments = self.arguments(function, {}, depth=1)
        if isinstance(member, property):
            source = f"{variable}.{name}"
        elif name in SPECIAL_METHODS:
            source = SPECIAL_METHODS[name].format(variable, *arguments)
        else:
            source = f"{variable}.{name}({', '.join(arguments)})"
        is_printable = typing.get_type_hints(function, self.namespace)["return"] in (int, bool, str)
        self.statements.append(f"print({source})" if prints and is_printable else source)

    def is_usable(self, name: str, member: object) -> bool:
        code = getattr(function_of(member), "__code__", None)
        is_written = code is not None and code.co_filename == self.namespace["__file__"]
        return is_written and (name in SPECIAL_METHODS or not name.startswith("_"))

    def arguments(self, function: Any, fixed: Arguments, depth: int = 0) -> list[str]:
        hints = typing.get_type_hints(function, self.namespace)
        arguments, earlier = [], {}
        for name, parameter in inspect.signature(function).parameters.items():
            if name in ("self", "cls"):
                continue
            hint = hints[name]
            is_alias = hint in earlier and hint in self.classes and self.random.random() < 0.3
            earlier[hint] = fixed.get(name) or (earlier[hint] if is_alias else self.value(hint, depth))
            arguments.append(f"{name}={earlier[hint]}" if parameter.kind is parameter.KEYWORD_ONLY else earlier[hint])
        return arguments


def function_of(member: Any) -> Any:
    return member.fget if isinstance(member, property) else getattr(member, "__func__", member)
