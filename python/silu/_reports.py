"""The command's JSON as dataclasses, field for field."""

import dataclasses
import types
import typing
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Place:
    file: str
    line: int
    column: int


@dataclass(frozen=True)
class Diagnostic(Place):
    """Something wrong with a file. `line` is 0 when the whole file is meant."""

    message: str


@dataclass(frozen=True)
class Check(Place):
    """An operation that can fail."""

    kind: str
    message: str
    ignored: bool
    lead: str | None = dataclasses.field(default=None, kw_only=True)
    """For a check that is not proved, what it would take to fail."""


@dataclass(frozen=True)
class Abort(Check):
    """A check that fails when `replay` is run in the module's namespace, with `stdin` as its input."""

    condition: str
    replay: str
    stdin: str
    require: str | None
    exception: str = ""
    """The class that CPython raises."""


@dataclass(frozen=True)
class Explanation(Place):
    """Facts that a proof found to hold at one place."""

    kind: Literal["invariant", "entry", "summary", "class"]
    function: str
    facts: list[str]


@dataclass(frozen=True)
class FunctionReport(Place):
    """What is known about one function, method or `<module>`."""

    name: str
    verdict: Literal["ok", "abort", "bounded", "unknown", "skipped"]
    reason: str | None
    ignored: bool
    seconds: float
    aborts: list[Abort]
    open_checks: list[Check]
    preconditions: list[str]
    raises: list[Check]
    overflow_unchecked: bool
    explanation: list[Explanation]
    assumes: list[str] = dataclasses.field(default_factory=list)
    """What the proof takes for granted, a sentence each."""


@dataclass(frozen=True)
class Report:
    """The verdicts for some files, and the status that `silu verify` exits with."""

    functions: list[FunctionReport]
    errors: list[Diagnostic]
    not_checked: list[str]
    exit_code: int
    warnings: list[Diagnostic] = dataclasses.field(default_factory=list)
    """Ignore comments that are unused or name no kind."""


@dataclass(frozen=True)
class SymbolicPath:
    """One way through a function."""

    condition: str
    forks: list[str]
    outcome: Literal["return", "abort", "raise", "cut"]
    returns: str | None
    check: Check | None
    replay: str | None
    stdin: str
    value: str | None
    exception: str | None


@dataclass(frozen=True)
class DeadBranch(Place):
    """A condition that never has the value `never`."""

    condition: str
    never: bool


@dataclass(frozen=True)
class FunctionPaths(Place):
    """The paths through one function. `complete` is false when a bound cut something off."""

    name: str
    complete: bool
    paths: list[SymbolicPath]
    dead_branches: list[DeadBranch]
    notes: list[str]


@dataclass(frozen=True)
class SymbolicReport:
    """The paths through each function of a file."""

    functions: list[FunctionPaths]


def decode(hint: Any, value: Any) -> Any:
    """The JSON value as an instance of the annotation."""
    origin = typing.get_origin(hint)
    if origin is list:
        return [decode(typing.get_args(hint)[0], item) for item in value]
    if origin in (types.UnionType, typing.Union) and value is not None:
        return decode(typing.get_args(hint)[0], value)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        # `$SILU` may name an older executable, whose JSON lacks the fields that have defaults.
        fields = [field for field in dataclasses.fields(hint) if field.name in value]
        return hint(**{field.name: decode(field.type, value[field.name]) for field in fields})
    return value
