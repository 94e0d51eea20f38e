"""What a verdict says of the code that Silu does not follow, and what `--isolated` stops assuming."""

import re

import pytest
from conftest import NOT_MODELLED, SAFE

OUTSIDE = "from typing import TextIO\ndef count(handle: TextIO) -> int:\n    return len(handle.readlines())\n"
# No constructor or method can leave `parts` at zero.
HALVES = """\
class Halves:
    def __init__(self) -> None:
        self.parts = 2
    def of(self, n: int) -> int:
        return n // self.parts
"""
NEW_KINDS = {
    "attribute": ("def f(x: int | str) -> str:\n    return x.upper()\n", "AttributeError"),
    "stop-iteration": ("def f(xs: list[int]) -> int:\n    return next(iter(xs))\n", "StopIteration"),
}


def test_ok_lists_what_it_assumes(silu):
    silu.write("f.py", OUTSIDE, SAFE)
    functions = silu.verify("f.py").functions
    assert any("handle.readlines()" in sentence for sentence in functions["count"]["assumes"])
    assert not any("readlines" in sentence for sentence in functions["safe"]["assumes"])
    count, safe = silu.run("verify", "f.py").stdout.splitlines()[:2]
    assert re.search(r"ok — .*assumes .*readlines", count)
    assert safe.endswith("ok — no abort reachable")


def test_isolated_takes_any_state_of_the_fields(silu, api):
    silu.write("f.py", HALVES)
    assert silu.verify("f.py").verdicts["Halves.of"] != "abort"
    assert silu.verify("f.py", "--isolated").verdicts["Halves.of"] == "abort"
    assert [api.verify("f.py", isolated=it).exit_code == 1 for it in (False, True)] == [False, True]
    silu.write("pyproject.toml", "[tool.silu]\nisolated = true\n")
    assert silu.verify("f.py").verdicts["Halves.of"] == "abort"


@pytest.mark.parametrize("kind", NEW_KINDS)
def test_abort_names_its_exception_and_has_a_sarif_rule(silu, kind):
    source, exception = NEW_KINDS[kind]
    silu.write("f.py", source)
    [abort] = silu.verify("f.py").functions["f"]["aborts"]
    assert (abort["kind"], abort["exception"], silu.replay(abort)) == (kind, exception, (exception, 2))
    [run] = silu.run("verify", "f.py", "--format", "sarif").json["runs"]
    [rule] = run["tool"]["driver"]["rules"]
    assert (rule["id"], run["results"][0]["ruleId"], bool(rule["shortDescription"]["text"])) == (kind, kind, True)


def test_code_that_is_not_modelled_is_named_and_cannot_be_accepted(silu):
    silu.write("f.py", NOT_MODELLED)
    run = silu.verify("f.py")
    [check] = run.functions["guarded"]["open_checks"]
    assert (run.status, check["kind"], check["line"]) == (3, "not-modelled", 2)
    text = silu.run("verify", "f.py").stdout
    assert ("another way" in text, "loop" in text) == (True, False)
    [result] = silu.run("verify", "f.py", "--format", "sarif").json["runs"][0]["results"]
    assert (result["ruleId"], result["level"]) == ("not-modelled", "note")
    assert silu.run("verify", "f.py", "--format", "github").stdout.startswith("::notice file=f.py,")
    silu.write("f.py", NOT_MODELLED.replace("try:", "try:  # silu: ignore"))
    assert silu.verify("f.py").status == 3, "nothing after such code has been looked at"
