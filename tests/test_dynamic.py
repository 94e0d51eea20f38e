"""Each operation on each kind of dynamic value, judged by CPython, and where dynamic code meets typed code."""

import contextlib
import io
import itertools
import random

import pytest

VALUES = """\
None; True; 0; 3; -2; 2.5; ""; "ab"; "7"; b"ab"; []; [1, 2]; ["a", [1.5]]; typed(); {}; {"ab": 1, 3: [2]}; counts()
set(); {3}; (); (3, "a"); (1, 2); (1, 2, 3, 4, 5, 6); range(1, 4); {0: 1}.keys(); {0: 1}.items(); Point(1, [2])"""

OPERATIONS = """\
a + b; a - b; a * b; a / b; a // b; a % b; a ** b; a & b; a | b; a ^ b; a << b; a >> b; a == b; a != b; a < b; a >= b
a in b; a and b; a or b; a[b]; a[b:]; a[::b]; max(a, b); divmod(a, b); round(a, b); [a] == [b]; (a, 1) < (b, 2)
a.count(b); a.index(b); a.get(b); a.pop(b); a.join(b); a.split(b); a.startswith(b); a.append(b); a.extend(b)
a.add(b); a.update(b); a.remove(b); a.setdefault(b); a.insert(b, 1); list(zip(a, b)); {a: b}; sum(a, b)
a += b; a *= b; a -= b; a |= b; a ^= b; a[b] = 1; a[:1] = b; del a[b]; a.x = b
-a; ~a; not a; len(a); str(a); abs(a); int(a); float(a); list(a); sorted(a); sum(a); min(a); dict(a); chr(a); ord(a)
list(reversed(a)); list(enumerate(a)); list(range(a)); math.sqrt(a); math.floor(a); a.x; a.upper(); a.copy(); a.sort()
list(a.items()); a[0]; a[-1]; a[1:]; f"{a:>5}"; f"{a:.1f}"; f"{a:d}"; isinstance(a, (int, tuple)); "x" + a; [0] * a
a in "abc"; [5, 6][a]; counts().get(a); p, q = a; p, *q = a"""

PRELUDE = """\
import math
from dataclasses import dataclass
@dataclass
class Point:
    x: object
    y: list
def typed() -> list[int]:
    return [3, 0]
def counts() -> dict[str, int]:
    return {"ab": 2}
def shown(value):
    return sorted([repr(key) for key in value]) if isinstance(value, set) else value
"""

# How many of the failing cases to run, since each takes a process.
FAILURES = 25


def split(table):
    return table.replace("\n", "; ").split("; ")


def program():
    lines = [PRELUDE, "def value(index):"]
    lines += [f"    if index == {index}: return {value}" for index, value in enumerate(split(VALUES))]
    lines += ["def run(operation, i, j):", "    a, b = value(i), value(j)"]
    for index, operation in enumerate(split(OPERATIONS)):
        try:
            compile(operation, "", "eval")
            code = f"print(repr(shown({operation})), shown(a))"
        except SyntaxError:
            code = f"{operation}; print({'p, q' if operation[0] == 'p' else 'shown(a)'})"
        lines.append(f"    if operation == {index}: {code}")
    return "\n".join(lines) + "\n"


def is_in_subset(operation, a, b):
    def has(*kinds):
        return any(value.startswith(kind) for value in (a, b) for kind in kinds)

    is_view = a.endswith(("keys()", "items()")) or b.endswith(("keys()", "items()"))
    hashes = any(
        it in operation for it in ["{a:", "get(", "add(", "update(", "default(", "pop(", "remove(", "dict(", "|="]
    )
    hashes |= operation in ["a in b", "a[b]", "a[b] = 1", "del a[b]", "a[b:]", "a[::b]", "a[1:]", "a[:1] = b"]
    stores = operation.startswith(
        ("a.append", "a.extend", "a.update", "a.setdefault", "a +=", "a |=", "a[b] =", "a[:1] =")
    )
    return not (
        (hashes and has("2.5", 'b"', "range"))
        or (stores and a in ["typed()", "counts()"])
        or (operation == "a % b" and a[-1] == '"')
        or (operation == "a ** b" and (a, b) == ("-2", "2.5"))
        or (has('b"') and operation.startswith("a."))
        or (a.startswith("range") and operation.startswith("a."))
        or (
            is_view
            and operation in ["a & b", "a | b", "a ^ b", "a - b", "a -= b", "a |= b", "a ^= b"]
            and has('["a"', '{"ab"')
        )
        or (operation in ["a in b", "a.remove(b)"] and {a, b} <= {"set()", "{3}"})
    )


@pytest.fixture(scope="module")
def outcomes():
    """CPython's output for each case that it can run, and its error for each other."""
    namespace, values, working, failing = {}, split(VALUES), {}, {}
    exec(program(), namespace)
    for index, operation in enumerate(split(OPERATIONS)):
        seconds = range(len(values)) if "b" in operation.replace("abs", "").replace("abc", "") else [0]
        for i, j in itertools.product(range(len(values)), seconds):
            if is_in_subset(operation, values[i], values[j]):
                case = (f"{index} {i} {j}\n", f"{operation} with a = {values[i]}, b = {values[j]}")
                try:
                    with contextlib.redirect_stdout(io.StringIO()) as output:
                        namespace["run"](index, i, j)
                    working[case] = output.getvalue()
                except Exception as error:
                    failing[case] = error
    return working, failing


@pytest.fixture
def matrix(silu):
    driver = "import sys\nfor line in sys.stdin.read().splitlines():\n    o, i, j = map(int, line.split())\n"
    silu.write("matrix.si", program(), driver, "    run(o, i, j)\n")
    return lambda cases: silu.run("interpret", "matrix.si", stdin="".join(line for line, _ in cases))


def test_operations_that_cpython_allows(matrix, outcomes):
    run = matrix(outcomes[0])
    lines = [*run.stdout.splitlines(keepends=True), run.stderr]
    for ((_, name), expected), line in zip(outcomes[0].items(), lines, strict=False):
        assert line == expected, name
    assert run.status == 0


def test_operations_that_cpython_rejects(matrix, outcomes):
    for case, error in random.Random(1).sample(list(outcomes[1].items()), FAILURES):
        run = matrix([case])
        assert (run.status, run.stderr.split(": ")[1]) == (1, type(error).__name__), case[1]


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("same(1) + same('a')", "TypeError: unsupported operand type(s) for +: 'int' and 'str'"),
        ("same([1]) + (1,)", 'TypeError: can only concatenate list (not "tuple") to list'),
        ("same(None) < 1", "TypeError: '<' not supported between instances of 'NoneType' and 'int'"),
        ("same(1).append(2)", "AttributeError: 'int' object has no attribute 'append'"),
        ("same([1])['a']", "TypeError: list indices must be integers or slices, not str"),
        ("{same([1]): 1}", "TypeError: unhashable type: 'list'"),
        ("a, b = same(1)", "TypeError: cannot unpack non-iterable int object"),
        ("','.join(same(['a', 1]))", "TypeError: sequence item 1: expected str instance, int found"),
        ("same({'a': 1})['b']", "KeyError: 'b'"),
        ("same(2**62) * 2", "OverflowError: integer overflow"),
        ("same(typed()).append('a')", "TypeError: expected int, found str"),
        ("n: int = same('a')", "TypeError: expected int, found str"),
        ("floats: list[float] = same(typed())", "TypeError: expected list[float], found list[int]"),
    ],
)
def test_failure_is_blamed_on_the_users_line(silu, code, message):
    silu.write("f.si", "def same(x): return x\ndef typed() -> list[int]: return [1]\n", code)
    run = silu.run("interpret", "f.si")
    assert (run.status, run.stderr) == (1, f"f.si:3: {message}\n")


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("def f(x): return x.expandtabs()\nf(b'')", "expandtabs"),
        ("import os\nos.environ['A'] = 'b'", "this use of `os._Environ`"),
        ("def f(x): return memoryview(x)\nf(1)", "memoryview"),
        ("def f(x: int) -> int: return [x]", "expected int"),
        ("def f(xs: list[int]) -> None: pass\nf([1, 'a'])", "expected int"),
        ("def f(a, b=f(1)): return b", "before its definition"),
        ("class A: pass\nprint(sorted([A(), A()]))", "'<' not supported"),
    ],
)
def test_dynamic_values_do_not_hide_mistakes(silu, code, cause):
    silu.write("f.si", "def same(x): return x\n", code)
    run = silu.run("check", "f.si")
    assert run.status == 2
    assert cause in run.stderr


def test_prover_leaves_open_what_only_dynamic_values_can_run(silu):
    silu.write(
        "f.si",
        "def mixed(n: int) -> None:\n    xs = 'a'.split()\n    xs.append(n)\n",
        "def caller() -> None:\n    mixed(1)\n",
        "def plain(n: int) -> int:\n    return n\n",
    )
    assert silu.verify("f.si").verdicts == {"mixed": "unknown", "caller": "unknown", "plain": "ok"}


@pytest.mark.parametrize("command", ["interpret", "run"])
def test_appending_to_dynamic_text_takes_linear_time(silu, command):
    source = "def grow(text, piece):\n    kept = text\n    for _ in range(400_000):\n        text += piece\n"
    silu.write("f.si", source, "    text += text\n    return len(text), kept\nprint(grow('a', 'b' * 50))\n")
    assert silu.run(command, "f.si").stdout == "(40000002, 'a')\n"


def test_method_cannot_use_a_default_that_is_not_yet_evaluated(silu):
    early = "class A:\n    def m(self): return later()\ndef call(a): return a.m()\ncall(A())\n"
    silu.write("f.si", early, "def later(seen=[]): return seen\n")
    assert silu.run("interpret", "f.si").stderr == "f.si:2: NameError: name 'later' is not defined\n"
