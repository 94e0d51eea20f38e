"""`silu check`, `silu ir` and `silu interpret`, none of which looks for Z3."""

import subprocess

import pytest
from conftest import HANG_SECONDS, SAFE, UNSAFE


@pytest.fixture(autouse=True)
def no_solver(silu):
    del silu.env["SILU_Z3"], silu.env["SILU_OFFLINE"]
    silu.env["PATH"] = str(silu.folder / "nothing")


@pytest.mark.parametrize("command", ["check", "ir", "interpret"])
def test_solver_is_not_looked_for(silu, command):
    silu.write("f.si", SAFE)
    run = silu.run(command, "f.si")
    assert (run.status, run.stderr) == (0, "")
    assert not (silu.folder / ".home").exists()
    silu.env["SILU_Z3"] = str(silu.script("z3", "open('started', 'w')"))
    assert silu.run(command, "f.si").status == 0
    assert not (silu.folder / "started").exists()


@pytest.mark.parametrize("command", ["check", "interpret"])
@pytest.mark.parametrize(
    ("line", "cause"),
    [("x: int = 'a'", "str"), ("print(memoryview(1))", "memoryview"), ("print(nowhere)", "nowhere")],
    ids=["type", "unsupported", "undefined"],
)
def test_program_outside_the_language_is_refused(silu, command, line, cause):
    silu.write("f.si", f"print('started')\n{line}\n")
    run = silu.run(command, "f.si")
    assert (run.status, run.stdout) == (2, "")
    assert cause in run.stderr.splitlines()[0]
    assert "f.si:2:" in run.stderr


def test_check_reports_every_bad_file_in_a_folder(silu):
    for name, source in {"a.si": "x: int = 'a'\n", "b.si": SAFE, "c.py": "x: str = 1\n"}.items():
        silu.write(f"project/{name}", source)
    run = silu.run("check", "project")
    assert run.status == 2
    assert [name in run.stderr for name in ["a.si:1:", "b.si", "c.py:1:"]] == [True, False, True]


def test_ir_shows_the_checks(silu):
    silu.write("f.si", UNSAFE)
    ir = silu.run("ir", "f.si").stdout
    assert "unsafe" in ir
    assert "division-by-zero" in ir


def test_interpret_passes_arguments_and_input(silu):
    silu.write("f.si", "import sys\nprint(sys.argv, input())\n")
    run = silu.run("interpret", "f.si", "a b", "--help", stdin="héllo\n")
    assert (run.status, run.stdout) == (0, "['f.si', 'a b', '--help'] héllo\n")


def test_abort_comes_after_the_output(silu):
    silu.write("f.si", "xs = [1]\nprint('before')\nprint(xs[1])\n")
    message = "f.si:3: IndexError: list index out of range\n"
    run = silu.run("interpret", "f.si")
    assert (run.status, run.stdout, run.stderr) == (1, "before\n", message)
    with silu.start("interpret", "f.si", stderr=subprocess.STDOUT) as process:
        assert process.communicate(timeout=HANG_SECONDS)[0].decode() == "before\n" + message


@pytest.mark.parametrize(("argument", "status", "stderr"), [("", 0, ""), ("7", 7, ""), ("'why'", 1, "why\n")])
def test_exit_status(silu, argument, status, stderr):
    silu.write("f.si", f"import sys\nsys.exit({argument})\nprint('after')\n")
    run = silu.run("interpret", "f.si")
    assert (run.status, run.stdout, run.stderr) == (status, "", stderr)


def test_integers_are_bounded_only_in_si(silu):
    for name in ["f.si", "f.py"]:
        silu.write(name, "n = 2 ** 62\nprint(n * 4)\n")
    assert silu.run("interpret", "f.py").stdout == f"{2**64}\n"
    assert silu.run("interpret", "f.si").stderr.startswith("f.si:2: OverflowError")


def test_endless_recursion_is_a_clean_abort(silu):
    silu.write("f.si", "def f(n: int) -> int:\n    return f(n + 1) + 1\nprint(f(0))\n")
    run = silu.run("interpret", "f.si")
    assert (run.status, run.stderr) == (1, "f.si:2: RecursionError: maximum recursion depth exceeded\n")
