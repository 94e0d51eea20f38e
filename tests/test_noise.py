"""What makes findings easier to live with: ignoring them, settings, the view of a folder, and suggestions."""

import re
import subprocess

import pytest
from conftest import NOT_MODELLED, PROVABLE, SAFE, TESTS, UNPROVABLE, UNSAFE, UNTYPED

RAISES = "def raises(n: int) -> None:\n    if n == 1:\n        raise ValueError\n"


def commented(comment):
    return f"{UNSAFE.rstrip()}  {comment}\n"


@pytest.mark.parametrize(
    "comment",
    ["# silu: ignore[division-by-zero]", "# noqa # silu:ignore[key, division-by-zero] never 3", "# silu: ignore"],
)
def test_ignored_abort_is_counted_and_is_not_ok(silu, comment):
    silu.write("f.py", commented(comment), "def caller(n: int) -> int:\n    return unsafe(n)\n")
    run = silu.verify("f.py")
    assert (run.status, run.verdicts) == (0, {"unsafe": "abort", "caller": "abort"})
    assert all(it["ignored"] and it["aborts"][0]["ignored"] for it in run.functions.values())
    assert "\n2 ignored" in silu.run("verify", "f.py").stdout
    assert "::error" not in silu.run("verify", "f.py", "--format", "github").stdout
    results = silu.run("verify", "f.py", "--format", "sarif").json["runs"][0]["results"]
    assert [result for result in results if result["ruleId"] != "ignore-comment"] == []


@pytest.mark.parametrize(
    "comment", ["# silu: ignore[index]", "# silu: ignored", "# silu: ignore[", "+ len('# silu: ignore # ')"]
)
def test_other_text_ignores_nothing(silu, comment):
    silu.write("f.py", commented(comment))
    assert silu.verify("f.py").status == 1


def test_ignoring_one_abort_does_not_hide_a_deep_one(silu):
    loop = "    for i in range(n):\n        assert i * i != 1_000_000\n"
    silu.write("f.py", "def f(n: int) -> None:\n    1 // n  # silu: ignore\n", loop)
    run = silu.verify("f.py")
    assert (run.status, [abort["ignored"] for abort in run.functions["f"]["aborts"]]) == (1, [True, False])


def test_ignoring_an_abort_leaves_open_checks_undecided(silu):
    source = UNPROVABLE.replace("x = start", "x = start + 0 // (start - 5)  # silu: ignore")
    silu.write("f.si", source)
    run = silu.verify("f.si", "--timeout", "1")
    assert (run.status, run.functions["collatz"]["open_checks"][0]["kind"]) == (3, "assertion")
    assert silu.verify("f.si", "--timeout", "1", "--allow-undecided").status == 0
    silu.write("f.si", source.rstrip(), "  # silu: ignore[assertion]\n")
    run = silu.verify("f.si", "--timeout", "1")
    assert (run.status, run.verdicts) == (0, {"collatz": "abort"})


def test_ignored_abort_in_a_large_callee_is_no_proof(silu):
    padding = "".join(f"    if n == {k}:\n        print({k})\n" for k in range(10, 110))
    callee = f"def large(n: int) -> int:\n{padding}    return 1 // (n - 987654)  # silu: ignore\n"
    silu.write("f.si", callee, "def caller(n: int) -> int:\n    return large(n * 3)\n")
    assert silu.verify("f.si").verdicts == {"large": "abort", "caller": "abort"}


def test_settings_are_defaults(silu):
    silu.write("project/pyproject.toml", "[tool.silu]\ncheck = ['raise']\ntimeout = 2.5\nstrict = false\n")
    silu.write("project/src/pyproject.toml", "[tool.other]\n")
    silu.write("project/src/f.py", RAISES)
    assert silu.verify("project/src").verdicts == {"raises": "abort"}
    assert silu.verify("project/src/f.py", "--check", "overflow", "--timeout", "1").verdicts == {"raises": "ok"}
    assert silu.verify("project/src", "--no-config").verdicts == {"raises": "ok"}


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("unrol = 1", "no setting 'unrol'"), ("unroll = -1", "-1"), ("strict = 'yes'", "yes"), ("jobs = ", "line 2")],
)
def test_bad_setting_is_an_error(silu, text, complaint):
    silu.write("pyproject.toml", f"[tool.silu]\n{text}\n")
    silu.write("f.py", SAFE)
    run = silu.verify("f.py")
    assert run.status == 2
    assert re.search(f"pyproject.toml: .*{complaint}", run.json["errors"][0]["message"])


def test_folder_leads_with_findings_and_ends_with_reasons(silu):
    silu.write("src/a.si", UNPROVABLE, SAFE, UNTYPED, "def other(x):\n    return x\n")
    silu.write("src/b.py", UNSAFE)
    text = silu.run("verify", "src", "--timeout", "1").stdout
    assert text.startswith("src/b.py:2: ZeroDivisionError: division by zero\n")
    assert text.index("unsafe") < text.index("collatz") < text.index("1 ok, 1 possible abort")
    assert "no abort reachable" not in text
    assert "Not decided:\n  src/a.si:1: collatz    no abort within" in text
    assert re.search(r"     2  such as untyped in src/a.si: .*annotation", text.split("Skipped")[1])
    assert "no abort reachable" in silu.run("verify", "src", "--timeout", "1", "--show", "all").stdout


def test_folder_groups_many_undecided_functions_by_cause(silu):
    vacuous = "def vacuous{}(n: int) -> None:\n    require(n < 0 < n)\n"
    silu.write("src/a.si", *(vacuous.format(number) for number in range(3)))
    silu.write("src/b.py", *(NOT_MODELLED.replace("guarded", f"guarded{number}") for number in range(9)))
    run = silu.run("verify", "src")
    _, commonest, rarest, _, counts = run.stdout.splitlines()
    assert (run.status, counts.startswith("12 unknown in ")) == (3, True)
    assert re.fullmatch(r"     9  .*except\*.*, as in guarded0 \(src/b.py:2\)", commonest)
    assert rarest == "     3  no input meets the preconditions, as in vacuous0 (src/a.si:1)"
    assert "guarded8" in silu.run("verify", "src", "--show", "all").stdout


@pytest.mark.parametrize(
    ("signature", "body", "suggestion"),
    [
        ("xs: list[int]", "'Doc.'\n    for x in xs: pass\n    return 1 // len(xs)", "len(xs) > 0"),
        ("xs: list[int], i: int", "return xs[i]", "0 <= i < len(xs)"),
        ("d: dict[str, int], k: str", "return d[k]", "k in d"),
        ("n: int | None", "return n + 1", "n is not None"),
        ("a: list[int], b: list[int]", "return sum(b[i] for i in range(len(a)))", "len(a) == len(b)"),
        ("n: int", "return 1 // (n - n)", None),
        ("n: int", "require(n == 0)\n    return 1 // n", None),
        ("n: int", "return 1 // n + f(n - 1)", None),
    ],
)
def test_suggested_precondition_is_proved_and_can_be_met(silu, signature, body, suggestion):
    silu.write("f.py", f"from silu import require\ndef f({signature}) -> int:\n    {body}\n")
    [abort] = silu.verify("f.py").functions["f"]["aborts"]
    assert abort["require"] == suggestion


def test_hook_fails_only_on_an_abort(silu):
    [entry] = re.findall("entry: silu (.*)", (TESTS.parent / ".pre-commit-hooks.yaml").read_text())
    for source, status in [(UNTYPED, 0), (PROVABLE, 0), (UNSAFE, 1)]:
        silu.write("f.py", source)
        assert silu.run(*entry.split(), "f.py").status == status


def test_completions(silu):
    script = silu.run("completions", "bash").stdout
    assert "--assume-leading-asserts" in script
    subprocess.run(["bash", "-n"], input=script, text=True, check=True)
