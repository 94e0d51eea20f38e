"""An abort comes with its line, its path condition, and a witness that fails there under CPython."""

import ast
import re

import pytest

FAULTS = {
    "division-by-zero": ("int", "10 // (x - n)", "division by zero", "ZeroDivisionError"),
    "index": ("list[int]", "x[n]", "subscript out of range", "IndexError"),
    "string-index": ("str", "ord(x[n])", "string index out of range", "IndexError"),
}
TWIN_GUARDS = {"division-by-zero": "x != n", "index": "0 <= n < len(x)", "string-index": "0 <= n < len(x)"}
GUARDED = "def f(x: {}, n: int) -> int:\n    if {}:\n        return {}\n    return 0\n"


@pytest.mark.parametrize("kind", FAULTS)
def test_abort_is_located_explained_and_replays(silu, kind):
    annotation, expression, message, error = FAULTS[kind]
    silu.write("f.si", GUARDED.format(annotation, "n > 2", expression))
    run = silu.verify("f.si")
    assert (run.status, run.verdicts) == (1, {"f": "abort"})
    [abort] = run.functions["f"]["aborts"]
    assert (abort["kind"], abort["file"], abort["line"]) == (kind, "f.si", 3)
    assert silu.replay(abort) == (error, 3)

    text = silu.run("verify", "f.si").stdout
    assert f"possible abort: {message} at line 3 under [{abort['condition']}]\n" in text
    assert f"\nf.si:3: {abort['exception']}: {message}\n" in text
    assert f"3 |         return {expression}\n" in text
    assert f"= witness: {abort['replay']}\n" in text


@pytest.mark.parametrize("kind", FAULTS)
def test_condition_holds_exactly_where_the_function_fails(silu, kind):
    annotation, expression, *_ = FAULTS[kind]
    source = GUARDED.format(annotation, "n > 2", expression)
    silu.write("f.si", source)
    [abort] = silu.verify("f.si").functions["f"]["aborts"]
    for size in range(7):
        for n in range(-2, 7):
            names = {"x": {"int": size, "list[int]": [0] * size, "str": "a" * size}[annotation], "n": n}
            fails = n > 2 and (size == n if annotation == "int" else size <= n)
            assert eval(abort["condition"], names) == fails, (abort["condition"], size, n)


@pytest.mark.parametrize("kind", FAULTS)
def test_guarded_twin_is_proved(silu, kind):
    annotation, expression, *_ = FAULTS[kind]
    silu.write("f.si", GUARDED.format(annotation, TWIN_GUARDS[kind], expression))
    run = silu.verify("f.si")
    assert (run.status, run.verdicts) == (0, {"f": "ok"})


def test_every_failing_check_is_listed(silu):
    silu.write("f.si", "def f(xs: list[int], n: int) -> int:\n    first = xs[0]\n    return first // n\n")
    aborts = silu.verify("f.si").functions["f"]["aborts"]
    assert [silu.replay(abort) for abort in aborts] == [("IndexError", 2), ("ZeroDivisionError", 3)]


def test_witness_shares_aliased_arguments(silu):
    silu.write(
        "f.si", "def f(a: list[int], b: list[int]) -> None:\n    if a:\n        b.clear()\n        print(a[0])\n"
    )
    [abort] = silu.verify("f.si").functions["f"]["aborts"]
    assert silu.replay(abort) == ("IndexError", 4)


def test_witness_gives_standard_input(silu):
    silu.write("f.si", "import sys\ndef f() -> int:\n    return 10 // (len(sys.stdin.read()) - 2)\n")
    [abort] = silu.verify("f.si").functions["f"]["aborts"]
    assert len(abort["stdin"]) == 2
    assert silu.replay(abort) == ("ZeroDivisionError", 3)
    shown = re.search(r"= stdin: (.*)", silu.run("verify", "f.si").stdout)
    assert ast.literal_eval(shown[1]) == abort["stdin"]


def test_top_level_code_is_verified_as_module(silu):
    silu.write("f.si", "import sys\ntext = sys.stdin.read()\nif text:\n    print(text[2])\n")
    run = silu.verify("f.si")
    assert run.verdicts == {"<module>": "abort"}
    [abort] = run.functions["<module>"]["aborts"]
    assert abort["replay"] == ""
    assert silu.replay(abort) == ("IndexError", 4)
    assert silu.run("interpret", "f.si", stdin=abort["stdin"]).stderr.startswith("f.si:4: IndexError")


def test_definitions_alone_make_no_module(silu):
    silu.write("f.si", '"""About."""\nimport math\nSIZE = 3\ndef f() -> int:\n    return 9 // SIZE\n')
    assert silu.verify("f.si").verdicts == {"f": "ok"}


def test_witness_does_not_repeat_one_long_row(silu):
    walk = """\
def walk(grid: list[list[int]]) -> bool:
    marks = [-1 for _ in range(len(grid))]
    marks[0] = 0
    queue = [0]
    while queue:
        at = queue.pop(0)
        if grid[at][at]:
            return False
        for other in range(len(grid)):
            if grid[at][other] and marks[other] == marks[at]:
                return False
            if grid[at][other] and marks[other] == -1:
                marks[other] = 1 - marks[at]
                queue.append(other)
    return True
"""
    silu.write("f.py", walk)
    aborts = silu.verify("f.py", "--timeout", "2").functions["walk"]["aborts"]
    assert max(len(abort["replay"]) for abort in aborts) < 200
