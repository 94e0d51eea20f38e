"""The `silu` Python package, imported from the checkout and run against the binary under test."""

import dataclasses

import pytest
from conftest import ILL_FORMED, SAFE, UNSAFE


def test_contracts(api):
    @api.ensure(lambda result, step: result > step)
    def after(n, step=1):
        api.require(n >= 0)
        return n + step

    assert (after(1), after.__name__) == (2, "after")
    with pytest.raises(AssertionError, match="precondition"):
        after(-1)
    with pytest.raises(AssertionError, match="postcondition"):
        after(0, step=5)
    with pytest.raises(TypeError, match="'m' is neither"):
        api.ensure(lambda m: m)(after)


def test_verify_has_every_field_of_the_json(api, silu):
    silu.write("-f.si", SAFE, UNSAFE)
    report = api.verify("-f.si", check=["raise"], timeout=5, explain=True)
    assert (report.exit_code, report.functions[1].aborts[0].replay) == (1, "unsafe(3)")
    expected = silu.verify("--check=raise", "--", "-f.si").json["functions"]
    timeless = {"seconds": 0}
    assert [dataclasses.asdict(it) | timeless for it in report.functions] == [it | timeless for it in expected]


def test_bad_file_is_listed_and_bad_option_raised(api, silu):
    good, bad = silu.write("good.si", SAFE, UNSAFE), silu.write("bad.si", ILL_FORMED)
    report = api.verify(good, bad, functions=["safe"])
    assert ([it.name for it in report.functions], [it.line for it in report.errors]) == (["safe"], [1])
    with pytest.raises(api.SiluError, match="--timeout"):
        api.verify(good, timeout=0)


def test_symbolic(api, silu):
    executor = api.SymbolicExecutor(max_paths=4)
    report = api.execute_symbolic_from_file_with_executor(silu.write("f.si", UNSAFE), executor)
    assert (
        dataclasses.asdict(report)["functions"]
        == (silu.run("symbolic", str(silu.folder / "f.si"), "--format=json").json["functions"])
    )
    assert [path.condition for path in executor.execute_source(SAFE).functions[0].paths] == ["n > 0", "n <= 0"]
    with pytest.raises(api.SiluError, match="<source>:1: syntax error"):
        executor.execute_source(ILL_FORMED)
