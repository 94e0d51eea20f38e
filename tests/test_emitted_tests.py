"""`--emit-tests`: the files that it writes are run under pytest."""

import pytest
from conftest import SAFE, UNSAFE, python

STATS = """\
from .limits import LEAST

count = 1

def bump(by: int) -> None:
    global count
    count += by

def share(n: int) -> int:
    return n // count

def mean(xs: list[int]) -> float:
    return sum(xs) / (len(xs) - LEAST)

class Stack:
    def __init__(self) -> None:
        self.items = [1]

    def drop(self) -> None:
        self.items.clear()

    def top(self) -> int:
        assert self.items
        return self.items[-1]
"""


@pytest.fixture
def stats(silu):
    silu.write("src/pack/__init__.py")
    silu.write("src/pack/limits.py", "LEAST = 0\n")
    silu.write("tests/conftest.py")
    return silu.write("src/pack/stats.py", STATS)


def outcome(silu, file="tests/test_found.py"):
    run = python("-B", "-m", "pytest", "-q", "--tb=line", file, cwd=silu.folder)
    return run.stdout.splitlines()[-1].partition(" in ")[0], run.stdout


def test_each_abort_is_red_until_it_is_fixed_or_deliberate(silu, stats):
    assert silu.run("verify", "src", "--emit-tests", "tests/test_found.py").status == 1
    assert "    from pack.stats import mean\n" in (silu.folder / "tests/test_found.py").read_text()
    counts, output = outcome(silu)
    assert (counts, output.count("stats.py:")) == ("3 failed", 3), output
    fixed = STATS.replace("n // count", "n // (count or 1)").replace(
        "assert self.items", "if not self.items: raise KeyError"
    )
    stats.write_text(fixed.replace("return sum(xs) / (len(xs) - LEAST)", "return __import__('statistics').mean(xs)"))
    assert outcome(silu)[0] == "1 failed, 2 passed"


@pytest.mark.parametrize(
    ("name", "source", "error"),
    [
        ("f.si", UNSAFE, "ZeroDivisionError"),
        ("my script.py", UNSAFE, "ZeroDivisionError"),
        (
            "main.py",
            "import sys\nif len(sys.argv) > 2:\n    print(1 // int(sys.argv[2] != 'x'))\n",
            "ZeroDivisionError",
        ),
        ("main.si", "print([1][len(input())])\n", "IndexError"),
        ("reader.py", 'def read() -> int:\n    return 1 // int(input() != \'"""\')\n', "ZeroDivisionError"),
    ],
)
def test_abort_fails_with_its_own_exception(silu, name, source, error):
    silu.write(name, source)
    silu.run("verify", name, "--emit-tests", "test_found.py")
    counts, output = outcome(silu, "test_found.py")
    assert ("failed" in counts, "passed" in counts, f": {error}" in output) == (True, False, True), output


def test_paths_in_a_package(silu, stats):
    assert silu.run("symbolic", "src/pack/stats.py", "--unroll", "2", "--emit-tests", "tests/test_found.py").status == 0
    assert (
        "with pytest.raises(ZeroDivisionError):\n        mean([])" in (silu.folder / "tests/test_found.py").read_text()
    )
    counts, output = outcome(silu)
    assert ("passed" in counts, "failed" in counts, "error" in counts) == (True, False, False), output


def test_only_emitted_files_are_replaced(silu):
    silu.write("f.py", UNSAFE)
    own = silu.write("test_own.py", SAFE)
    run = silu.run("verify", "f.py", "--emit-tests", "test_own.py")
    assert (run.status, "overwrite" in run.stderr, own.read_text()) == (2, True, SAFE)
    assert [silu.run("verify", "f.py", "--emit-tests", "test_found.py").status for _ in range(2)] == [1, 1]
