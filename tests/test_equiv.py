"""`silu equiv`: the labelled pairs in tests/pairs, with each difference confirmed by CPython, and the command."""

import re

import pytest
from conftest import TESTS, UNTYPED, python

STATUS = {"equivalent": 0, "differs": 1, "bounded": 3}
PAIRS = [
    (path, name, verdict)
    for path in sorted((TESTS / "pairs").glob("*.si"))
    for name, verdict in re.findall(rf"^def (\w+)_({'|'.join(STATUS)})\(", path.read_text(), re.MULTILINE)
]

# Prints all that a replay does: its output, its result or error, and its arguments and the globals afterwards.
OBSERVE = """\
import ast, sys, cpython, pathlib
namespace = cpython.load(pathlib.Path(sys.argv[1]), "case")
*setup, last = ast.parse(sys.argv[2]).body
exec(ast.unparse(ast.Module(setup, [])), namespace)
function, *arguments = (eval(ast.unparse(it), namespace) for it in [last.value.func, *last.value.args])
try:
    print(repr(function(*arguments)))
except Exception as error:
    print(type(error).__name__)
print(getattr(function, "__self__", None), arguments, [namespace.get(name) for name in ["total", "cache"]])
"""

OLD = """\
from dataclasses import dataclass
LIMIT = 10
log: list[int] = []
@dataclass
class Stack:
    items: list[int]
    def push(self, n: int) -> None:
        log.append(n)
        self.items.append(min(n, LIMIT))
"""
NEW = """\
class Unused:
    n: int
log: list[int] = []
LIMIT = {limit}
class Stack:
    def __init__(self, unused: bool) -> None:
        self.items: list[int] = []
    def push(self, n: int) -> None:
        log.append(n)
        self.items += [n if n < LIMIT else LIMIT]
"""


def observe(path, replay: str, stdin: str = "") -> str:
    run = python("-c", OBSERVE, path, replay, cwd=TESTS / "oracle", input=stdin)
    assert run.returncode == 0, f"{replay!r}: {run.stderr}"
    return re.sub(r" at 0x\w+", "", run.stdout)


@pytest.mark.parametrize(("path", "name", "verdict"), PAIRS, ids=[f"{it[1]}_{it[2]}" for it in PAIRS])
def test_pair(silu, path, name, verdict):
    quickly = ["--unroll", "2", "--timeout", "4"] if verdict == "bounded" else []
    run = silu.run("equiv", "--format", "json", *quickly, f"{path}:{name}", f"{path}:{name}_{verdict}")
    assert (run.json["verdict"], run.status) == (verdict, STATUS[verdict]), run.stdout
    assert len({observe(path, replay) for replay in run.json["replay"]}) == (2 if verdict == "differs" else 0)


def test_two_files_share_classes_and_variables_but_not_constants(silu):
    silu.write("old.py", OLD)
    silu.write("new.py", NEW.format(limit=10))
    assert silu.run("equiv", "old.py:Stack.push", "new.py:Stack.push").status == 0
    silu.write("new.py", NEW.format(limit=11))
    run = silu.run("equiv", "--format", "json", "old.py:Stack.push", "new.py:Stack.push")
    assert run.json["outcomes"] == [f"returns, leaves self as Stack(items=[{n}])" for n in (10, 11)]
    for file, replay in zip(["old.py", "new.py"], run.json["replay"], strict=True):
        assert observe(silu.folder / file, replay).startswith("None")


def test_input_and_exits_count(silu):
    body = "() -> None:\n    if input() == 'quit':\n        sys.exit({})\n"
    silu.write("p.si", "import sys\n", *(f"def {name}{body.format(n)}" for name, n in [("f", 1), ("g", 1), ("h", 2)]))
    assert silu.run("equiv", "p.si:f", "p.si:g").status == 0
    assert silu.run("equiv", "--format", "json", "p.si:f", "p.si:h").json["stdin"].strip() == "quit"


def test_text(silu):
    silu.write("p.si", "def f(n: int) -> int:\n    return n\ndef g(n: int) -> int:\n    return abs(n)\n", UNTYPED)
    assert silu.run("equiv", "p.si:f", "p.si:g").stdout == "differs\n  f(-1)  # returns -1\n  g(-1)  # returns 1\n"
    assert silu.run("equiv", "p.si:f", "p.si:f").stdout.startswith("equivalent")
    run = silu.run("equiv", "p.si:f", "p.si:untyped")
    assert (run.status, run.stdout) == (3, "skipped — untyped: parameter 'source' has no annotation (p.si:5)\n")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("require(n < 0 < n)\n    return n", "no input meets the preconditions"),
        ("while True:\n        pass", "lets both end"),
        ("return n**0.5 > 1", "does not replay"),
    ],
)
def test_nothing_is_proved_by_runs_that_do_not_count(silu, source, reason):
    silu.write("p.py", f"from silu import require\ndef f(n: int) -> int:\n    {source}\n")
    run = silu.run("equiv", "--timeout", "2", "p.py:f", "p.py:f")
    assert (run.status, run.stdout.startswith("unknown"), reason in run.stdout) == (3, True, True)


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ("p.si:g", "the signatures differ: f(int) -> int and g(str) -> int"),
        ("p.si:h", "p.si: there is no function named 'h'"),
        ("q.si:f", "q.si"),
        ("p.si", "expected a file and a function"),
    ],
)
def test_errors(silu, second, message):
    silu.write("p.si", "def f(n: int) -> int:\n    return n\ndef g(s: str) -> int:\n    return 0\n")
    run = silu.run("equiv", "--format", "json", "p.si:f", second)
    assert (run.status, message in run.stderr, len(run.json["errors"])) == (2, True, 1)


def test_wrapper_in_the_signature_is_skipped(silu):
    same = "def {}(q: deque[int]) -> None:\n    q.extend([1])\n"
    silu.write("f.py", "from collections import deque\n", same.format("f"), same.format("g"))
    assert silu.run("equiv", "f.py:f", "f.py:g", "--format", "json").json["verdict"] == "skipped"


@pytest.mark.parametrize(
    ("name", "verdict"), [("keyword", "differs"), ("rows", "differs"), ("nan", "differs"), ("number", "skipped")]
)
def test_look_alikes(silu, name, verdict):
    path = TESTS / "inputs/look_alikes.py"
    assert silu.run("equiv", "--format", "json", f"{path}:{name}_a", f"{path}:{name}_b").json["verdict"] == verdict


@pytest.mark.parametrize(
    ("first", "second", "verdict"),
    [
        ("(*, a: int, b: int) -> int: return a - b", "(*, b: int, a: int) -> int: return a - b", "equivalent"),
        ("(a: int, b: int) -> int: return a - b", "(x: int, y: int) -> int: return x - y", "equivalent"),
        ("(a: int, b: int) -> int: return a - b", "(b: int, a: int) -> int: return b - a", "differs"),
        ("(a: int) -> int: return a", "(*, a: int) -> int: return a", "unknown"),
        (
            "(n: int) -> list[list[int]]: return [[0]] * 2 if n == 987_654 else []",
            "(n: int) -> list[list[int]]: return [[0], [0]] if n == 987_654 else []",
            "differs",
        ),
        (
            "(n: int) -> list[list[int]]: return [[n]] * 2",
            "(n: int) -> list[list[int]]: return 2 * [[n]]",
            "equivalent",
        ),
    ],
)
def test_names_and_sharing_count(silu, first, second, verdict):
    silu.write("p.py", f"def f{first}\ndef g{second}\n")
    assert silu.run("equiv", "--format", "json", "p.py:f", "p.py:g").json["verdict"] == verdict
