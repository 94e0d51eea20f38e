"""Input that would take any amount of time or memory ends within the limits, and costs only its own verdict."""

import resource

import pytest
from conftest import SAFE, TESTS, finish

MEMORY_BYTES = 8 << 30
SOURCES = {path.stem: path.read_text() for path in (TESTS / "inputs/costly").glob("*.py")} | {
    "long_literal": f"def f(s: str) -> int:\n    return 1 // 0 if s == '{'ab c' * 250_000}' else 0\n",
    "symbolic_squares": "def f(x: int) -> int:\n    for _ in range(60):\n        x = x * x\n    return 1 // (x - 5)\n",
}


def run_limited(silu, command, *arguments):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))

    return finish(silu.start(command, "--timeout", "1", "--format", "json", *arguments, preexec_fn=limit))


@pytest.mark.parametrize("name", sorted(SOURCES))
def test_costly_function(silu, name):
    silu.write("f.py", SOURCES[name], "\n\n", SAFE)
    verdicts = run_limited(silu, "verify", "f.py").verdicts
    assert verdicts.pop("safe") == "ok"
    [(costly, verdict)] = verdicts.items()
    assert verdict != "ok" or name == "symbolic_squares"
    assert run_limited(silu, "symbolic", "f.py").functions["safe"]["complete"]
    assert run_limited(silu, "equiv", f"f.py:{costly}", f"f.py:{costly}").json["verdict"] != "differs"


def test_long_table_is_compiled(silu):
    rows = ", ".join(f"({number}, 'name number {number}')" for number in range(20_000))
    silu.write("table.si", f"TABLE = [{rows}]\nprint(len(TABLE))\n")
    assert silu.run("build", "--emit", "c", "table.si").status == 0
    assert "name number 19999" in (silu.folder / "table.c").read_text()
