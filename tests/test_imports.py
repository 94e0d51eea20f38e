"""Imports of the files beside the entry file."""

import pytest
from conftest import TESTS, python

COUNTER = """\
from dataclasses import dataclass
print("loading", __name__)
STEP = 2
count = 0
log: list[str] = []
_private = 1
Pair = tuple[int, int]
@dataclass
class Point:
    x: int
    y: int = 5
def bump(by: int = STEP, note: str = "bump") -> int:
    global count
    count += by
    log.append(note)
    return count
if __name__ == "__main__":
    import os
    count = "never"
"""

PROGRAMS = {
    "module": "import counter, counter as c\ncount = 'mine'\nc.bump()\nprint(counter.count, count, c.Point(1), c.log)",
    "copy": "from counter import bump, count, log as seen\nbump()\ncount += 10\nprint(count, bump(), seen)",
    "star": "from counter import *\nbump()\ndef f(p: Pair) -> Point:\n    return Point(p[0])\n"
    "print(count, STEP, log, f((3, 4)))",
    "override": "from counter import *\ndef bump() -> str:\n    return 'mine'\nSTEP = STEP + 1\nprint(bump(), STEP)",
    "assign": "import counter\ncounter.count = 7\ncounter.count += 1\ncounter.log = []\nprint(counter.bump())",
    "once": "print('first')\nimport user\nimport counter\nprint(counter.count, user.counter.count, __name__)",
    "package": "import pkg.inner.deep\nfrom pkg import shapes, area\nprint(pkg.inner.deep.NAME, area(2), shapes.SIDES)",
    "all": "from pkg import *\nprint(area(3), extra.VALUE)",
    "match": "import counter as c\nmatch c.Point(2):\n    case c.Point(c.STEP, y):\n        print(y)",
}


@pytest.mark.parametrize("suffix", [".si", ".py"])
@pytest.mark.parametrize("name", PROGRAMS)
def test_imports_run_as_in_cpython(silu, name, suffix):
    silu.write(f"app/counter{suffix}", COUNTER)
    silu.write("app/user.py", "import counter\nprint(counter.bump())\n")
    silu.write("app/pkg/__init__.si", "__all__ = ['area', 'extra']\nfrom .shapes import area\nprint(__name__)\n")
    silu.write("app/pkg/shapes.si", "from . import units\nSIDES = 4\ndef area(n: int):\n    return n * units.ONE\n")
    silu.write("app/pkg/units.py", "ONE = 1\nprint(__name__)\n")
    silu.write("app/pkg/extra.si", "VALUE = 9\n")
    silu.write("app/pkg/inner/deep.si", "from ..units import ONE\nNAME = __name__ * ONE\n")
    main = silu.write(f"app/main{suffix}", PROGRAMS[name])
    expected, run = python(TESTS / "oracle/cpython.py", main), silu.run("interpret", f"app/main{suffix}")
    assert (run.status, run.stdout, run.stderr) == (0, expected.stdout, expected.stderr)


def test_failure_names_the_imported_file(silu):
    silu.write("m.si", "def first(xs: list[int]) -> int:\n    return xs[0]\n")
    silu.write("main.si", "import m\nm.first([])\n")
    assert silu.run("interpret", "main.si").stderr == "m.si:2: IndexError: list index out of range\n"


@pytest.mark.parametrize(
    ("line", "cause", "place"),
    [
        ("import nowhere", "nowhere", "main.si:2:"),
        ("from fine import missing", "missing", "main.si:2:"),
        ("from . import fine", "relative", "main.si:2:"),
        ("import ping", "circular", "pong.si:1:"),
        ("import back", "circular", "back.si:1:"),
        ("import broken", "broken.si:2: syntax error", "main.si:2:"),
        ("import binary", "binary.si", "main.si:2:"),
        ("import mistyped", "expected int", "mistyped.si:1:"),
        ("import socket", "socket", "main.si:2:"),
    ],
)
def test_bad_import_is_refused_with_its_place(silu, line, cause, place):
    files = {"fine": "", "time": "", "ping": "import pong", "pong": "import ping", "back": "import main"}
    for name, source in (files | {"broken": "\ndef (:", "binary": b"\xff", "mistyped": "x: int = 'a'"}).items():
        silu.write(f"{name}.si", source)
    silu.write("main.si", f"print('started')\n{line}\n")
    run = silu.run("interpret", "main.si")
    assert (run.status, run.stdout) == (2, "")
    assert cause in run.stderr.splitlines()[0]
    assert place in run.stderr


LIBRARY = """\
import re
WIDTH = 4
PRIMES = [2, 3]
SHARED = [1]
CLEARED = [1]
REBOUND = 1
level = 1
class Box:
    size: int
def split(n: int) -> int:
    return 100 // n
def lower() -> None:
    global level
    level -= 1
def words(text: str) -> int:
    return len(re.findall("a", text))
"""

USER = """\
import lib
from lib import PRIMES, SHARED as mine, WIDTH, split
def constants() -> int:
    return split(WIDTH) + split(lib.WIDTH) + PRIMES[1]
def through(n: int) -> int:
    return split(n + 1)
def live() -> int:
    return 1 // lib.level
def boxed(box: lib.Box) -> int:
    return 1 // box.size
def empty() -> None:
    lib.SHARED.clear()
def aliased() -> int:
    return mine[0]
def hidden() -> None:
    try:
        lib.CLEARED.clear()
    finally:
        pass
def cleared() -> int:
    return lib.CLEARED[0]
def rebind() -> None:
    lib.REBOUND = 0
def rebound() -> int:
    return 1 // lib.REBOUND
def no_words() -> int:
    return lib.words("")
"""


def test_verify_follows_calls_into_imported_files(silu):
    silu.write("lib.si", LIBRARY)
    main = silu.write("main.si", USER)
    run = silu.verify("main.si")
    failing = ["through", "live", "boxed", "aliased", "cleared", "rebound"]
    assert run.verdicts == (
        dict.fromkeys(["constants", "empty", "hidden", "rebind", "no_words"], "ok") | dict.fromkeys(failing, "abort")
    )
    for name in failing:
        silu.replay(run.functions[name]["aborts"][0] | {"file": main})
    abort = run.functions["through"]["aborts"][0]
    assert (abort["file"], abort["line"]) == ("lib.si", 11)
    assert "at line 11 of lib.si" in silu.run("verify", "main.si").stdout


def test_emitted_tests_find_imported_files(silu):
    silu.write("app/lib.si", "def half(n: int) -> int:\n    return 10 // n\n")
    silu.write("app/main.si", "from lib import half\ndef f(n: int) -> int:\n    return half(n)\n")
    assert silu.run("symbolic", "app/main.si", "--emit-tests", "test_paths.py").status == 0
    run = python("-m", "pytest", "-q", "test_paths.py", cwd=silu.folder)
    assert "2 passed" in run.stdout, run.stdout


@pytest.mark.parametrize(
    "line",
    [
        "from shop.money.parts import share",
        "from ..money.parts import share",
        "from ..money import share",
        "from beside_shop import share",
    ],
)
def test_verify_follows_imports_from_inside_a_package(silu, line):
    share = "def share(n: int) -> int:\n    return 100 // n\n"
    silu.write("src/shop/__init__.py", "import shop.orders.split\n")
    silu.write("src/shop/money/__init__.py", "from .parts import share\n")
    silu.write("src/shop/money/parts.py", share)
    silu.write("src/beside_shop.py", share)
    silu.write("src/shop/orders/__init__.py", "")
    callers = "def one(n: int) -> int:\n    return share(n)\ndef two(n: int) -> int:\n    return share(abs(n) + 1)\n"
    silu.write("src/shop/orders/split.py", line, "\n", callers)
    assert silu.verify("src/shop/orders/split.py").verdicts == {"one": "abort", "two": "ok"}
    silu.folder /= "src/shop/orders"
    assert silu.verify("split.py").verdicts == {"one": "abort", "two": "ok"}


def test_file_hides_a_standard_module_as_in_python(silu):
    silu.write("f.py", "import string\ndef f() -> str:\n    return string.digits[9]\n")
    silu.write("string/notes.txt", "")
    assert silu.verify("f.py").verdicts == {"f": "ok"}
    silu.write("string.py", "digits = '01'\n")
    assert silu.verify("f.py").verdicts == {"f": "abort"}


def test_an_import_inside_a_function_may_change_a_constant(silu):
    silu.write("shop/__init__.py", "")
    silu.write(
        "shop/settings.py",
        "LIMIT = 1\nHOSTS = ['a']\nPORTS = [80]\n",
        "def share() -> int:\n    return 100 // LIMIT\n",
        "def host() -> str:\n    return HOSTS[0]\n",
        "def port() -> int:\n    return PORTS[0]\n",
    )
    silu.write(
        "shop/admin.py",
        "def forget() -> None:\n    from .settings import HOSTS\n    HOSTS.clear()\n",
        "def disable() -> None:\n    from . import settings\n    settings.LIMIT = 0\n",
    )
    assert silu.verify("shop/settings.py").verdicts == {"share": "unknown", "host": "unknown", "port": "ok"}
