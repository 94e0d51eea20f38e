"""`silu symbolic`, and the tests that it writes."""

import pytest
from conftest import UNTYPED, python

SIGN = """\
def sign(n: int) -> int:
    if n > 0:
        if n < 0:
            return 9
        return 10 // (n - 3)
    if n == -5:
        raise ValueError("no")
    return -n
"""
TOTAL = "def total(xs: list[int]) -> int:\n    result = 0\n    for x in xs:\n        result += x\n    return result\n"


def explore(silu, source, *flags):
    run = silu.run("symbolic", "--source", source, "--format", "json", *flags)
    assert (run.status, run.json["schema"]) == (0, 1)
    [function] = run.json["functions"]
    return function


def test_text_is_a_tree_that_names_dead_branches(silu):
    silu.write("f.si", SIGN)
    run = silu.run("symbolic", "f.si")
    assert (run.status, run.stderr) == (0, "")
    assert [line.split("  #")[0] for line in run.stdout.splitlines()] == [
        "sign (line 1): 4 paths",
        "├─ n > 0",
        "│  ├─ n != 3: returns 10 // (n - 3)",
        "│  └─ n == 3: aborts: division by zero at line 5",
        "└─ n <= 0",
        "   ├─ n == -5: raises ValueError at line 7",
        "   └─ n != -5: returns -n",
        "no input makes `n < 0` true (line 3)",
    ]


def test_paths_divide_the_inputs_and_predict_the_results(silu):
    function, module = explore(silu, SIGN), {}
    exec(SIGN, module)
    assert (function["name"], function["line"], function["complete"]) == ("sign", 1, True)
    assert [branch["line"] for branch in function["dead_branches"]] == [3]
    for n in range(-8, 9):
        [path] = [path for path in function["paths"] if eval(path["condition"], {"n": n})]
        assert path["outcome"] == {3: "abort", -5: "raise"}.get(n, "return")
        assert eval(path["condition"], {"n": eval(path["replay"], {"sign": int})})
        if path["outcome"] == "return":
            assert eval(path["returns"], {"n": n}) == module["sign"](n)
            assert repr(eval(path["replay"], module)) == path["value"]


def test_unroll_cuts_a_loop(silu):
    function = explore(silu, TOTAL, "--unroll", "2")
    assert not function["complete"]
    assert sorted(path["outcome"] for path in function["paths"]) == ["cut", "return", "return", "return"]


def test_max_paths_cuts_the_list_and_calls_no_live_branch_dead(silu):
    function = explore(silu, SIGN, "--max-paths", "2")
    assert (len(function["paths"]), function["complete"]) == (2, False)
    assert {branch["line"] for branch in function["dead_branches"]} <= {3}


def test_func_selects(silu):
    assert explore(silu, SIGN + TOTAL, "--func", "total")["name"] == "total"


def test_unannotated_parameter_is_an_int_with_a_note(silu):
    assert "note: parameter 'source' has no annotation" in silu.run("symbolic", "--source", UNTYPED).stdout
    [path] = explore(silu, UNTYPED)["paths"]
    assert type(eval(path["replay"], {"untyped": lambda source: source})) is int


@pytest.mark.parametrize("origin", [["f.si"], ["--source", SIGN]], ids=["file", "source"])
def test_emitted_tests_pass(silu, origin):
    silu.write("f.si", SIGN)
    assert silu.run("symbolic", *origin, "--emit-tests", "test_f.py").status == 0
    run = python("-m", "pytest", "-q", "test_f.py", cwd=silu.folder)
    assert run.returncode == 0, run.stdout
    assert "4 passed" in run.stdout


def test_emitted_tests_notice_a_change(silu):
    silu.write("f.si", SIGN)
    silu.run("symbolic", "f.si", "--emit-tests", "test_f.py")
    silu.write("f.si", SIGN.replace("return -n", "return 1 - n"))
    assert "1 failed, 3 passed" in python("-m", "pytest", "-q", "test_f.py", cwd=silu.folder).stdout


@pytest.mark.parametrize("destination", ["f.py", "./f.py", "link.py"])
def test_emitted_tests_never_replace_the_source(silu, destination):
    source = silu.write("f.py", SIGN)
    (silu.folder / "link.py").symlink_to(source)
    run = silu.run("symbolic", "f.py", "--emit-tests", destination)
    assert (run.status, source.read_text()) == (2, SIGN)
    assert "overwrite" in run.stderr
