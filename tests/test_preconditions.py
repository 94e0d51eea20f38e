"""Preconditions that are written for `annotated-types`, `icontract` and `deal`. CPython runs the real libraries."""

import pytest

HEAD = """\
from typing import Annotated, Optional
import annotated_types as at
import deal
import icontract
from annotated_types import Gt, Ge

Positive = Annotated[int, Gt(0)]
"""


def verified(silu, source):
    silu.write("f.py", HEAD, source)
    run = silu.verify("f.py")
    for abort in (abort for function in run.functions.values() for abort in function["aborts"]):
        assert silu.replay(abort)[1] == abort["line"]
    return run


@pytest.mark.parametrize(
    ("enough", "too_little", "result"),
    [
        ("Annotated[int, Gt(0)]", "Annotated[int, Ge(0)]", "1 // x"),
        ("Annotated[int, 'a note', at.Lt(lt=0)]", "Annotated[int, at.Le(0)]", "1 // x"),
        ("Annotated[int, at.Interval(ge=0, lt=2)]", "Annotated[int, at.Interval(ge=0, le=2)]", "[1, 2][x]"),
        ("Annotated[int, at.MultipleOf(2)]", "Annotated[int, at.MultipleOf(3)]", "1 // (x - 3)"),
        ("Annotated[list[int], at.MinLen(1)]", "Annotated[list[int], at.MaxLen(1)]", "x[0]"),
        ("Annotated[str, at.Len(0, 1)]", "Annotated[str, at.Len(0, 2)]", "[1, 2][len(x)]"),
        ("Annotated[int, at.Predicate(lambda n: n != 1)]", "Annotated[int, at.Predicate(lambda n: n)]", "1 // (x - 1)"),
        ("at.IsFinite[float]", "at.IsNotInfinite[float]", "int(x)"),
        ("at.IsDigits[str]", "Annotated[str, at.Predicate(str.isascii)]", "len(x[0])"),
        ("Positive", "Positive | None", "1 // x"),
        ("Optional[Positive]", "Optional[Annotated[int, Ge(0)]]", "0 if x is None else 1 // x"),
    ],
)
def test_annotated_twins(silu, enough, too_little, result):
    twins = {"safe": enough, "buggy": too_little}
    run = verified(
        silu, "".join(f"def {name}(x: {hint}) -> int:\n    return {result}\n" for name, hint in twins.items())
    )
    assert run.verdicts == {"safe": "ok", "buggy": "abort"}
    assert run.functions["safe"]["preconditions"] == [f"x: {enough}"]


@pytest.mark.parametrize(
    "parameter",
    [
        "Annotated[int, Gt(0)] = None",
        "Annotated[int | str, Gt(0)]",
        "Annotated[int, at.Predicate(lambda n: 1 // n)]",
        "Annotated[str, at.Predicate(lambda s: int(s))]",
        "Annotated[str, at.Predicate(int)]",
    ],
)
def test_constraint_that_cannot_be_evaluated_is_no_abort(silu, parameter):
    assert verified(silu, f"def f(x: {parameter}) -> int:\n    return 0\n").verdicts["f"] in ("ok", "unknown")


def test_caller_that_breaks_an_annotation_is_accused_only_of_what_fails(silu):
    run = verified(
        silu,
        "def share(x: Positive) -> int:\n    return 1 // x\n"
        "def meets(n: int) -> int:\n    return share(abs(n) + 1)\n"
        "def crashes() -> int:\n    return share(0)\n"
        "def survives() -> int:\n    return share(-1)\n",
    )
    assert run.verdicts == {"share": "ok", "meets": "ok", "crashes": "abort", "survives": "unknown"}
    assert silu.replay(run.functions["crashes"]["aborts"][0])[0] == "ZeroDivisionError"


@pytest.mark.parametrize("decorator", ["icontract.require(lambda n: {}, 'why')", "deal.pre(lambda total, n: {})"])
def test_decorated_twins(silu, decorator):
    twins = {"safe": "n > 0", "buggy": "n >= 0"}
    template = "@{}\ndef {}(total: int, n: int) -> int:\n    return total // n\n"
    source = "".join(template.format(decorator.format(condition), name) for name, condition in twins.items())
    callers = "def meets() -> int:\n    return safe(1, 1)\ndef breaks() -> int:\n    return safe(1, -1)\n"
    run = verified(silu, source + callers)
    assert run.verdicts == {"safe": "ok", "buggy": "abort", "meets": "ok", "breaks": "abort"}
    assert run.functions["safe"]["preconditions"] == ["n > 0"]


def test_contract_that_may_be_switched_off_is_not_relied_on(silu):
    silu.write(
        "f.py", HEAD, "@icontract.require(lambda n: n > 0, enabled=False)\ndef f(n: int) -> int:\n    return 1 // n\n"
    )
    assert silu.verify("f.py").verdicts["f"] != "ok"


def test_bound_is_the_one_at_the_definition(silu):
    function = "def {}(x: Annotated[int, Gt({bound})]) -> int:\n    return 1 // (x - {bound})\n"
    head = "FIXED = 0\nlimit = 0\ndef bump() -> None:\n    global limit\n    limit = 5\n"
    run = verified(silu, head + function.format("safe", bound="FIXED") + function.format("buggy", bound="limit"))
    assert run.verdicts == {"bump": "ok", "safe": "ok", "buggy": "abort"}


def test_lambda_with_other_names_fails_for_a_call_by_keyword(silu):
    source = "@deal.pre(lambda a: a > 0)\ndef f(x: int) -> int:\n    return x\ndef call() -> int:\n    return f(x=1)\n"
    assert verified(silu, source).verdicts["call"] != "ok"


def test_violation_that_is_caught_is_no_abort(silu):
    source = "@icontract.require(lambda n: n > 0)\ndef f(n: int) -> int:\n    return 1 // n\n"
    caller = (
        "def call() -> int:\n    try:\n        return f(0)\n    except icontract.ViolationError:\n        return 1\n"
    )
    assert verified(silu, source + caller).verdicts == {"f": "ok", "call": "unknown"}
