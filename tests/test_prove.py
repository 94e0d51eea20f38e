"""`--prove`: what it drops, and that a program cannot tell."""

import re
import textwrap

import pytest
from conftest import SANITIZED, TESTS

FIRST = "def first(xs: list[int]) -> int:\n    require(len(xs) > 0)\n    return xs[0]\n"

# Each fails at a check that a careless proof would drop, with this class of error.
TRAPS = {
    "dynamic_caller_breaks_require": (
        "AssertionError",
        FIRST + "def loose(x):\n    return first(x)\nfull = [1]\nprint(first(full))\nfull.pop()\nprint(loose(full))",
    ),
    "one_call_of_two_breaks_require": (
        "AssertionError",
        FIRST + "def both(xs: list[int]) -> int:\n    return first([1]) + first(xs)\nprint(both([2]))\nboth([])",
    ),
    "call_in_a_message_breaks_require": (
        "AssertionError",
        FIRST + "def f(xs: list[int]) -> None:\n    assert xs, str(first(xs))\n    print(first(xs))\nf([1])\nf([])",
    ),
    "subscript_in_a_message": (
        "IndexError",
        "def f(xs: list[int]) -> None:\n    assert xs, str(xs[0])\nf([])",
    ),
    "require_fails_while_evaluated": (
        "ZeroDivisionError",
        """
        def f(n: int) -> int:
            require(1 // n < 5)
            return n
        def g(n: int) -> int:
            return f(n)
        g(0)
        """,
    ),
    "constant_is_not_set_yet": (
        "NameError",
        "def f(i: int) -> int:\n    return TABLE[i % 2]\nprint(f(1))\nTABLE = [1, 2]",
    ),
    "dynamic_code_empties_a_table": (
        "IndexError",
        """
        TABLE: list[int] = [1, 2]
        def wipe(x):
            x.clear()
        def f() -> int:
            return TABLE[1]
        print(f())
        wipe(TABLE)
        print(f())
        """,
    ),
    "argument_is_part_of_a_constant": (
        "IndexError",
        """
        class Node:
            def __init__(self) -> None:
                self.n = 0
        NODES = [Node()]
        def f(node: Node) -> int:
            return [7][1 if node in NODES else 0]
        print(f(NODES[0]))
        """,
    ),
    "argv_is_emptied": (
        "IndexError",
        "import sys\ndef name() -> str:\n    return sys.argv[0]\nwords = sys.argv\nwords.clear()\nprint(name())",
    ),
    "read_passes_and_write_fails": (
        "IndexError",
        """
        def shrink(xs: list[int]) -> int:
            return xs.pop()
        def f(xs: list[int]) -> None:
            require(len(xs) > 0)
            xs[0] += shrink(xs)
        f([1])
        """,
    ),
    "builtin_returns_an_old_object": (
        "IndexError",
        """
        def f() -> int:
            row = [1]
            max([row], key=lambda it: len(it)).clear()
            return row[0]
        f()
        """,
    ),
    "captured_name_changes_between_calls": (
        "IndexError",
        """
        def outer() -> None:
            def inner() -> int:
                return [1][at]
            at = 0
            print(inner())
            at = 1
            print(inner())
        outer()
        """,
    ),
    "init_is_called_again": (
        "IndexError",
        """
        class Box:
            def __init__(self, other: "Box | None") -> None:
                self.items = [1]
                if other is not None:
                    other.items = []
                print(self.items[0])
        box = Box(None)
        box.__init__(box)
        """,
    ),
    "only_overflow_keeps_it_in_range": (
        "OverflowError",
        """
        def f(xs: list[int], n: int) -> int:
            require(len(xs) > 0 and n > 0)
            return xs[0] if n + n > 0 else xs[99]
        print(f([1], 1))
        f([1], 2**62)
        """,
    ),
    "negative_index_still_counts_from_the_end": (
        "IndexError",
        """
        def f(xs: list[int], i: int) -> int:
            require(-len(xs) <= i < len(xs))
            return xs[i]
        print(f([1, 2], -1), [1][f([1, 2], 0)])
        """,
    ),
    "postcondition_is_assumed_by_the_caller": (
        "AssertionError",
        """
        @ensure(lambda result: result == 0)
        def slot(n: int) -> int:
            while n > 5:
                n -= 1
            return n
        def f(n: int) -> int:
            return [1][slot(n)]
        print(f(0))
        f(9)
        """,
    ),
}


def tally(report: str) -> dict[str, tuple[int, int]]:
    return {kind: (int(gone), int(total)) for kind, gone, total in re.findall(r"([a-z-]+) (\d+)/(\d+)", report)}


@pytest.mark.parametrize("name", TRAPS)
def test_a_failure_is_the_same_as_in_the_interpreter(silu, name):
    error, source = TRAPS[name]
    silu.write("trap.si", textwrap.dedent(source), "\n")
    silu.env["CFLAGS"] = SANITIZED
    expected, run = silu.run("interpret", "trap.si"), silu.run("run", "--prove", "trap.si")
    assert f": {error}" in expected.stderr
    assert (run.status, run.stdout, run.stderr.split("\n", 1)[1]) == (1, expected.stdout, expected.stderr)


def test_an_import_may_change_another_files_table(silu):
    silu.write("table.si", "ROWS = [1]\ndef top() -> int:\n    return ROWS[0]\n")
    silu.write("main.si", "import table\nprint(table.top())\ntable.ROWS.pop()\nprint(table.top())\n")
    run = silu.run("run", "--prove", "main.si")
    assert (run.status, run.stdout) == (1, "1\n")
    assert "table.si:3: IndexError" in run.stderr


def test_build_reports_what_went_and_what_stays(silu):
    silu.write(
        "p.si", FIRST, "def at(xs: list[int], i: int) -> int:\n    return xs[i]\nprint(first([4]), at([5], 0))\n"
    )
    run = silu.run("build", "--prove", "--emit", "c", "p.si")
    assert (run.status, run.stdout) == (0, "")
    assert run.stderr == "dropped 2 of 3 checks: index 1/2, precondition 1/1\np.si:5: kept index\n"
    c = (silu.folder / "p.c").read_text()
    assert ("p.si:3" in c, "p.si:5" in c) == (False, True)


def test_run_reports_only_when_it_compiles_and_the_cache_tells_the_two_apart(silu):
    silu.write("p.si", FIRST, "print(first([4]))\n")
    runs = [silu.run("run", *flags, "p.si") for flags in [[], ["--prove"], ["--prove"]]]
    assert [(run.stdout, run.stderr.startswith("dropped")) for run in runs] == [("4\n", it) for it in (0, 1, 0)]


def test_only_the_flag_needs_a_solver_and_a_dying_one_is_an_error(silu):
    source = str(TESTS.parent / "benches/programs/fannkuch.si")
    dying = 'import sys\nif "--version" in sys.argv:\n    print("Z3 version 5.5.0")\n'
    for z3 in [silu.folder / "missing", silu.script("z3", dying)]:
        silu.env["SILU_Z3"] = str(z3)
        assert silu.run("build", "--prove", "--emit", "c", source, "-o", "proved.c").status == 2
        assert not (silu.folder / "proved.c").exists()
    assert silu.run("build", "--emit", "c", source).status == 0


def test_most_index_and_division_checks_go_from_the_benchmarks_and_builds_repeat(silu):
    counts = []
    for program in sorted((TESTS.parent / "benches/programs").glob("*.si")):
        found = tally(silu.run("build", "--prove", "--emit", "c", str(program)).stderr)
        counts += [found.get(kind, (0, 0)) for kind in ["index", "string-index", "division-by-zero"]]
    dropped, total = map(sum, zip(*counts, strict=True))
    assert total > 70
    assert dropped >= 0.8 * total
    silu.run("build", "--prove", "--emit", "c", str(TESTS.parent / "benches/programs/fannkuch.si"), "-o", "again.c")
    assert (silu.folder / "again.c").read_text() == (silu.folder / "fannkuch.c").read_text()
