"""Turns a template into one call, runs it under CPython, and writes functions that claim what it gave."""

import ast
import contextlib
import math
import os
import pickle
import random
import re
import resource
import signal
import traceback
from collections import deque
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from random import Random
from typing import Any, NoReturn

from calls_values import IMPORTS, Arguments, Value
from statements import indent

PLACEHOLDER = re.compile(r"\$([a-z_]+)(!(?![ra=]))?")
ABSURD = re.compile(r"\d{19}|\*\* ?\d\d|\de[+-]?\d\d")
"""A number so large or small that a failure of any class may count as an `overflow`."""
KEYWORDS = "x key start default sep n k iterable value base reverse".split()
MEMORY_BYTES = 1 << 30
CPU_SECONDS = 0.2
LONGEST_RESULT = 40
NAMESPACE: dict[str, Any] = {}
exec("\n".join(IMPORTS.values()), NAMESPACE)


@dataclass
class Call:
    template: str
    statement: str
    arguments: dict[str, Value]
    """By the name that the statement has for each. The others are written in it."""
    observed: list[str]
    is_pinned: bool


@dataclass
class Function:
    name: str
    source: str
    crash: str
    """The class that it raises under CPython for the call's arguments, if any."""


@dataclass
class Case:
    call: Call
    error: str = ""
    is_overflow: bool = False
    functions: list[Function] = field(default_factory=list)

    @property
    def source(self) -> str:
        return "".join(f"\n\n{function.source}\n" for function in self.functions)


def draw(template: str, chance: Random, is_pinned: bool, is_wrong: bool) -> Call:
    arguments, values, observed = Arguments(chance), {}, []

    def name_for(pool: str, is_observed: bool = False) -> str:
        name = f"a{len(values)}"
        values[name] = arguments.draw(pool)
        observed.extend([name] * is_observed)
        return name

    tree = ast.parse(PLACEHOLDER.sub(lambda found: name_for(found[1], bool(found[2])), template))
    if is_wrong:
        sites = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
        if sites and (not values or chance.random() < 0.4):
            miscall(chance.choice(sites), ast.Name(name_for("odd")), chance)
        elif values:
            values[chance.choice(list(values))] = arguments.draw("odd")
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    # An empty display has no type of its own, so it is often better off in an annotated variable.
    named = {
        name: value
        for name, value in values.items()
        if name in used
        and (name in observed or value.annotation and chance.random() < (0.9 if is_pinned else 0.3) or 'f"' in template)
    }
    statement = ast.unparse(Inline({name: values[name] for name in values.keys() - named.keys()}).visit(tree))
    observed = [name for name in observed if name in named]
    if isinstance(tree.body[0], ast.Expr):
        statement, observed = f"r = {statement}", ["r", *observed]
    return Call(template, statement, named, observed, is_pinned and any(it.annotation for it in named.values()))


def miscall(site: ast.Call, extra: ast.expr, chance: Random) -> None:
    """One argument too few or too many, or one passed by a keyword that may not exist."""
    match chance.randrange(4):
        case 0 if site.args:
            site.args.pop()
        case 1 if site.args and not isinstance(site.args[-1], ast.Starred) and not site.keywords:
            site.keywords.append(ast.keyword(chance.choice(keywords_for(site)), site.args.pop()))
        case 2 if not site.keywords:
            site.keywords.append(ast.keyword(chance.choice(keywords_for(site)), extra))
        case _:
            site.args.append(extra)


PARAMETERS: dict[str, list[str]] = {}
"""Of the library's functions, by the name that users call. A model that forgets a `/` accepts these as keywords."""


def keywords_for(site: ast.Call) -> list[str]:
    names = PARAMETERS.get(ast.unparse(site.func).rpartition(".")[2])
    return names or KEYWORDS


class Inline(ast.NodeTransformer):
    def __init__(self, values: dict[str, Value]) -> None:
        self.values = values

    def visit_Name(self, node: ast.Name) -> ast.AST:
        return ast.parse(self.values[node.id].source, mode="eval").body if node.id in self.values else node


def cases_of(calls: list[tuple[str, Call]]) -> list[Case]:
    """Leaves out those that take CPython too much time or memory. Only a process can be stopped inside a builtin."""
    answers: list[Case | None] = []
    while len(answers) < len(calls):
        reading, writing = os.pipe()
        if (child := os.fork()) == 0:
            send_cases(calls[len(answers) :], writing)
        os.close(writing)
        with open(reading, "rb") as pipe:
            while pipe.peek(1):
                answers.append(pickle.load(pipe))
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if status > 0:
            raise RuntimeError(f"cannot write functions for {calls[len(answers)][1]}")
        answers += [None] * (status < 0)
    return [case for case in answers if case]


def send_cases(calls: list[tuple[str, Call]], descriptor: int) -> NoReturn:
    try:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        with open(descriptor, "wb", buffering=0) as pipe:
            for name, call in calls:
                case = None
                signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)
                with contextlib.suppress(MemoryError):
                    case = written_case(call, name)
                signal.setitimer(signal.ITIMER_PROF, 0)
                pipe.write(pickle.dumps(case))
        os._exit(0)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(1)


def written_case(call: Call, name: str) -> Case | None:
    def inputs() -> dict[str, Any]:
        return {name: eval(value.source, NAMESPACE) for name, value in call.arguments.items()}

    try:
        before, after = inputs(), NAMESPACE | inputs()
    except (TypeError, ArithmeticError):  # A set of lists, say.
        return None
    case = Case(call)
    if error := raised(call.statement, after):
        case.error = type(error).__name__
        case.is_overflow = isinstance(error, OverflowError) or bool(ABSURD.search(str(call)))

    parameters = {name: it for name, it in call.arguments.items() if call.is_pinned and it.annotation}
    signature = ", ".join(f"{name}: {it.annotation}" for name, it in parameters.items())
    guards = [f"if not ({conjunction(equalities(name, before[name]))}):\n    return" for name in parameters]
    bindings = [
        f"{name}{it.annotation and ': ' + it.annotation} = {it.source}"
        for name, it in call.arguments.items()
        if name not in parameters
    ]

    def add(suffix: str, *body: str, guards: list[str] = guards) -> None:
        source = f"def {name}_{suffix}({signature}) -> None:\n" + indent("\n".join([*guards, *bindings, *body]))
        arguments = {name: value for name, value in inputs().items() if name in parameters}
        crash = raised(f"{source}\n{name}_{suffix}(**arguments)", NAMESPACE | {"arguments": arguments})
        case.functions.append(Function(f"{name}_{suffix}", source, type(crash).__name__ if crash else ""))

    if error:
        add("fails", call.statement)
        if type(error).__module__ == "builtins":
            handlers = f"except {case.error}:\n    assert False\nexcept Exception:\n    pass"
            add("caught", f"try:\n{indent(call.statement)}\n{handlers}")
    else:
        same = [fact for name in call.observed for fact in equalities(name, after[name])]
        loose = [fact for name in call.observed for fact in properties(name, after[name])]
        add("same", call.statement, f"assert {conjunction(same + loose)}")
        add("differs", call.statement, f"assert not ({conjunction(same)})")
        if loose:
            add("unlike", call.statement, f"assert not ({conjunction(loose)})")
    if parameters:
        add("free", call.statement, guards=[])
    return case


def raised(source: str, names: dict[str, Any]) -> Exception | None:
    random.seed(0)
    try:
        exec(compile(source, "<call>", "exec", __import__("__future__").annotations.compiler_flag), names)
    except MemoryError:
        raise
    except Exception as error:
        return error
    return None


def conjunction(facts: list[str]) -> str:
    return " and ".join(facts) or "True"


def literal(value: Any) -> str | None:
    """Source for a value that equals itself and is short enough to write."""
    if isinstance(value, float):
        return None if math.isnan(value) else repr(value).replace("inf", "1e999")
    if isinstance(value, int):
        return repr(value) if value.bit_length() < 2000 else None
    if isinstance(value, str):
        return ascii(value) if len(value) < 1000 and not re.search("[\ud800-\udfff]", value) else None
    if value is None or isinstance(value, bytes):
        return repr(value) if len(value or b"") < 1000 else None
    if type(value) not in (list, tuple) or not 0 < len(value) <= LONGEST_RESULT:
        return None
    items = [literal(item) for item in value]
    if None in items:
        return None
    return f"[{', '.join(items)}]" if isinstance(value, list) else f"({', '.join(items)},)"


def equalities(it: str, value: Any) -> list[str]:
    """Facts that leave `it` little room to be anything but the value."""
    match value:
        case None:
            return [f"{it} is None"]
        case float() if math.isnan(value):
            return [f"{it} != {it}"]
        case float() if value == 0:
            return [f"{it} == 0.0", f"math.copysign(1.0, {it}) == {math.copysign(1.0, value)}"]
        case _ if source := literal(value):
            return [f"{it} == {source}"]
        case list() | tuple() | deque():
            items = [fact for i, item in enumerate(list(value)[:8]) for fact in equalities(f"{it}[{i}]", item)]
            return [
                f"len({it}) == {len(value)}",
                *items,
                *([f"{it}.maxlen == {value.maxlen}"] if isinstance(value, deque) else []),
            ]
        case dict():
            return [f"len({it}) == {len(value)}", *equalities(f"list({it}.items())", list(value.items()))]
        case set() | frozenset():
            return [f"len({it}) == {len(value)}", *sorted(f"{key} in {it}" for key in map(literal, value) if key)]
        case Decimal():
            return [f"{it}.is_nan()"] if value.is_nan() else [f"not {it}.is_nan()", f"{it} == {value!r}"]
        case Fraction() if literal(value.as_integer_ratio()):
            return [f"{it} == {value!r}"]
        case datetime() | time():
            names = "year month day " * isinstance(value, datetime) + "hour minute second microsecond"
            zone = f"{it}.tzinfo is {'not ' * bool(value.tzinfo)}None"
            return [*(f"{it}.{name} == {getattr(value, name)}" for name in names.split()), zone]
        case date() | timedelta():
            return [f"{it} == {value!r}"]
        case PurePath():
            return [f"str({it}) == {str(value)!a}"]
        case re.Match():
            spans = equalities(f"({it}.start(), {it}.end())", value.span())
            return [f"{it} is not None", *spans, *equalities(f"{it}.groups()", value.groups())]
    return []


def properties(it: str, value: Any) -> list[str]:
    """Weaker facts, of the kind that contracts and `_assume` state: type, sign, length and membership."""
    facts = [f"isinstance({it}, {type(value).__name__})"] if type(value) in (bool, int, float, str, bytes, list) else []
    match value:
        case bool():
            pass
        case int() | float() | Fraction() | Decimal() if not (isinstance(value, Decimal) and value.is_nan()):
            tests = {"> 0": value > 0, "< 0": value < 0, ">= 1": value >= 1, "== 0": value == 0}
            facts += [f"{'not ' * (not holds)}{it} {test}" for test, holds in tests.items()]
            facts += [f"not isinstance({it}, bool)"] * isinstance(value, int)
        case str() | bytes() | list() | tuple() | deque() | dict():
            members = [literal(item) for item in list(value[:1] if isinstance(value, str | bytes) else value)[-1:]]
            facts += [f"len({it}) == {len(value)}", *(f"{member} in {it}" for member in members if member)]
    return facts


def imports_for(source: str) -> str:
    return "".join(f"{line}\n" for name, line in IMPORTS.items() if re.search(rf"(?<![.\w]){name}\b", source))
