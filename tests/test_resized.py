"""A comparison that resizes the list being searched, compared or sorted never reads freed memory."""

import pytest
from conftest import SANITIZED, TESTS, python

PROGRAMS = sorted((TESTS / "inputs/resized").glob("*.py"))


@pytest.mark.parametrize("command", ["interpret", "run", "run --prove"])
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_ends_as_cpython_does(silu, program, command):
    silu.env["CFLAGS"] = SANITIZED
    run, expected = silu.run(*command.split(), str(program)), python(program)
    assert (run.status, run.stdout) == (expected.returncode, expected.stdout)
    assert "Sanitizer" not in run.stderr


def test_a_function_that_fails_so_is_not_proved(silu):
    source = (TESTS / "inputs/resized/lt_heap.py").read_text().partition("heapq.heappop")[0]
    silu.write("f.py", source, "def f() -> None:\n    if xs:\n        heapq.heappop(xs)\n")
    assert silu.verify("f.py", "--func", "f").verdicts["f"] != "ok"


def test_check_stays_where_an_argument_may_be_part_of_a_constant(silu):
    silu.env["CFLAGS"] = SANITIZED
    run = silu.run("run", "--prove", str(TESTS / "cases/soundness/prove_drops_check_nan_row.py"))
    assert (run.status, "IndexError" in run.stderr, "Sanitizer" in run.stderr) == (1, True, False)
