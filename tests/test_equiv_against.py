"""`silu equiv --against`, in a repository that each test makes."""

import subprocess

import pytest
from conftest import ILL_FORMED

SOURCE = """\
from .limits import LEAST

STEP = 2

def double(n: int) -> int:
    return n + n

def clamp(n: int, most: int = 9) -> int:
    return max(LEAST, min(n, most))

def advance(n: int) -> int:
    return n + STEP
"""


def git(silu, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    subprocess.run(["git", *identity, *words], cwd=silu.folder, env=silu.env, check=True, capture_output=True)


@pytest.fixture(autouse=True)
def source(silu):
    silu.write("pack/__init__.py")
    silu.write("pack/limits.py", "LEAST = 0\n")
    path = silu.write("pack/sums.py", SOURCE)
    git(silu, "init")
    git(silu, "add", ".")
    git(silu, "commit", "-m", "Start")
    return path


def compared(silu):
    run = silu.run("equiv", "--against", "HEAD", "pack", "--format", "json")
    return run.status, {function["name"]: function["verdict"] for function in run.json["functions"]}


@pytest.mark.parametrize(
    ("old", "new", "status", "verdicts"),
    [
        ("    return n + n", '    """Twice."""\n    return (n+n)  # Simple.', 0, {}),
        ("n + n", "2 * n", 0, {"double": "equivalent"}),
        ("n + n", "n * n", 1, {"double": "differs"}),
        ("STEP = 2", "STEP = 3", 1, {"advance": "differs"}),
        ("most: int = 9", "most: int = 8", 3, {"clamp": "unknown"}),
        ("double(n: int)", "double(n: int, m: int)", 3, {"double": "unknown"}),
        ("def double", "def twice", 0, {}),
    ],
    ids=["layout", "rewrite", "bug", "constant", "default", "signature", "new"],
)
def test_edit(silu, source, old, new, status, verdicts):
    source.write_text(SOURCE.replace(old, new))
    assert compared(silu) == (status, verdicts)


def test_old_self_imports_the_old_files(silu, source):
    silu.write("pack/limits.py", "LEAST = 1\n")
    source.write_text(SOURCE.replace("max(LEAST,", "max(LEAST - 1,"))
    assert compared(silu) == (0, {"clamp": "equivalent"})


def test_renamed_file_is_followed(silu):
    git(silu, "mv", "pack/sums.py", "pack/totals.py")
    silu.write("pack/totals.py", SOURCE.replace("n + n", "n * n"))
    silu.folder /= "pack"
    run = silu.run("equiv", "--against", "HEAD", "totals.py")
    assert (run.status, run.stdout.startswith("totals.py:5: double    differs\n")) == (1, True)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--against=nowhere", "pack"], "no revision 'nowhere'"), (["--against=HEAD", "pack/no.py"], "cannot read")],
)
def test_bad_usage(silu, arguments, cause):
    run = silu.run("equiv", *arguments)
    assert (run.status, cause in run.stderr) == (2, True)


def test_ill_formed_file_is_an_error(silu, source):
    source.write_text(ILL_FORMED)
    assert compared(silu) == (2, {})
