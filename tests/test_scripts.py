"""What running a script promises, beyond printing what CPython prints."""

import re

import pytest

UNSUPPORTED = """\
import json
import asyncio, socket


async def fetch():
    await asyncio.sleep(1)


def main():
    print(memoryview(b"a"))
    print(eval("1"))
    asyncio.run(fetch())


main()
"""
WRITES = """\
import os


def save(name: str) -> int:
    with open(name, "w") as out:
        out.write("x")
    os.mkdir("made")
    return 1 // len(name)


save("written.txt")
"""
CAUGHT = """\
def ratio(a: int, b: int) -> int:
    return a // b


def pick(xs: list[int], at: int) -> int:
    try:
        return ratio(xs[at], at)
    except (IndexError, ZeroDivisionError) as error:
        print(type(error).__name__)
        return -1


for at in range(4):
    print(pick([4, 6, 8], at))
"""


def test_all_that_is_unsupported_is_named_in_one_run(silu):
    silu.write("f.py", UNSUPPORTED)
    run = silu.run("run", "f.py")
    assert (run.status, run.stdout) == (2, "")
    refusals = {int(line): message for message, line in re.findall(r"error: (.*)\n *--> f.py:(\d+):", run.stderr)}
    for line, name in {1: "json", 2: "socket", 5: "async", 10: "memoryview", 11: "eval"}.items():
        assert name in refusals[line]


def test_verify_leaves_the_disk_alone_and_interpret_does_not(silu):
    silu.write("f.py", WRITES)
    made = [silu.folder / "written.txt", silu.folder / "made"]
    silu.run("verify", "f.py")
    assert not any(path.exists() for path in made)
    assert silu.run("interpret", "f.py").status == 0
    assert all(path.exists() for path in made)


def test_prove_keeps_the_checks_that_a_handler_sees(silu):
    silu.write("f.py", CAUGHT)
    assert silu.run("run", "--prove", "f.py").stdout.split() == "ZeroDivisionError -1 6 4 IndexError -1".split()


def test_a_program_without_try_has_no_code_for_exceptions(silu):
    plain = CAUGHT.split("def pick")[0] + "print(ratio(4, len(input())))\n"
    for name, source in [("plain", plain), ("caught", CAUGHT)]:
        silu.write(f"{name}.py", source)
        assert silu.run("build", f"{name}.py", "--emit", "c", "-o", f"{name}.c").status == 0
        assert ("raising" in (silu.folder / f"{name}.c").read_text()) == (name == "caught")


@pytest.mark.parametrize("command", ["interpret", "run"])
def test_uncaught_exception_names_the_line_where_it_began(silu, command):
    silu.write("f.py", "def f(xs):\n    return xs[2]\ntry:\n    f([1])\nfinally:\n    print('left')\n")
    run = silu.run(command, "f.py")
    assert (run.status, run.stdout, run.stderr) == (1, "left\n", "f.py:2: IndexError: list index out of range\n")


def test_no_handler_sees_an_overflow_that_cpython_does_not_have(silu):
    silu.write("f.py", "n = 3\ntry:\n    while n < 2**62:\n        n *= n\nexcept Exception:\n    print('caught')\n")
    run = silu.run("run", "f.py")
    assert (run.status, run.stdout, run.stderr) == (1, "", "f.py:4: OverflowError: integer overflow\n")


def test_false_annotation_runs_as_under_cpython_but_fails_the_check(silu):
    silu.write("f.py", "def half(n: int) -> int:\n    return n / 2\nsize: str = 3\nprint(half(size))\n")
    assert silu.run("interpret", "f.py").stdout == "1.5\n"
    assert silu.run("check", "f.py").status == 2
