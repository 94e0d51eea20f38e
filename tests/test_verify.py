"""The flags and exit codes of `silu verify`, and which functions it visits in which order."""

import re
import subprocess

import pytest
from conftest import HANG_SECONDS, ILL_FORMED, PROVABLE, SAFE, TESTS, UNPROVABLE, UNSAFE, UNTYPED, Z3

FILES = {
    "ok": SAFE,
    "abort": UNSAFE,
    "skipped": UNTYPED,
    "bad": ILL_FORMED,
    "empty": "",
    "unknown": "def vacuous(n: int) -> int:\n    require(n < 0 < n)\n    return n\n",
}


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ("ok", 0),
        ("abort", 1),
        ("bad", 2),
        ("unknown", 3),
        ("skipped", 3),
        ("empty", 3),
        ("ok skipped", 0),
        ("ok --strict", 0),
        ("ok skipped --strict", 3),
        ("abort skipped --strict", 1),
        ("ok unknown", 3),
        ("unknown abort", 1),
        ("abort unknown", 1),
        ("abort bad unknown", 2),
    ],
)
def test_exit_code(silu, words, status):
    arguments = [str(silu.write(f"{word}.si", FILES[word])) if word in FILES else word for word in words.split()]
    assert silu.run("verify", *arguments).status == status
    assert silu.verify(*arguments).status == status


@pytest.mark.parametrize("flag", ["--jobs=0", "--timeout=0", "--timeout=nan", "--unroll=-1", "--check=all", "--what"])
def test_bad_usage_still_gives_json(silu, flag):
    silu.write("f.si", SAFE)
    run = silu.verify("f.si", flag)
    assert run.status == 2
    assert flag.split("=")[0] in run.json["errors"][0]["message"]


def test_bad_file_does_not_stop_the_others(silu):
    silu.write("a.si", ILL_FORMED)
    silu.write("b.si", SAFE)
    run = silu.verify("a.si", "b.si")
    assert [(error["file"], error["line"]) for error in run.json["errors"]] == [("a.si", 1)]
    assert run.verdicts == {"safe": "ok"}


def test_func_selects_functions_and_methods(silu):
    silu.write("f.si", SAFE, UNSAFE, "class Box:\n    size: int\n    def get(self) -> int:\n        return self.size\n")
    run = silu.verify("f.si", "--func", "Box.get", "--func", "safe")
    assert (run.status, list(run.verdicts.items())) == (0, [("safe", "ok"), ("Box.get", "ok")])


@pytest.mark.parametrize("checked", [[], ["overflow"], ["raise"], ["overflow", "raise"]])
def test_check_turns_on_optional_kinds(silu, checked):
    silu.write("f.si", "def add(n: int) -> int:\n    return n + 1\ndef refuse() -> None:\n    raise ValueError('no')\n")
    run = silu.verify("f.si", *(["--check", ",".join(checked)] if checked else []))
    aborts = [abort for function in run.json["functions"] for abort in function["aborts"]]
    assert [abort["kind"] for abort in aborts] == checked
    errors = {"overflow": ("OverflowError", 2), "raise": ("ValueError", 4)}
    assert [silu.replay(abort) for abort in aborts] == [errors[kind] for kind in checked]
    assert set(run.json["not_checked"]) == {*errors, "memory", "stack", "termination"} - set(checked)


def test_leading_asserts_can_be_assumed(silu):
    silu.write("f.py", "def f(n: int) -> int:\n    assert n > 0\n    return 10 // n\n")
    assert silu.verify("f.py").verdicts == {"f": "abort"}
    assert "ok — no abort reachable given n > 0" in silu.run("verify", "f.py", "--assume-leading-asserts").stdout


def test_bounded_names_the_bound_and_the_open_check(silu):
    silu.write("f.si", UNPROVABLE)
    run = silu.run("verify", "f.si", "--unroll", "3")
    assert run.status == 3
    assert "no abort within 3 iterations — not proved: assertion fails at line 6\n" in run.stdout
    assert "6 |         assert x != start\n" in run.stdout
    assert re.search(r"= help: .*assert", run.stdout)


def test_bounded_in_json(silu):
    silu.write("f.si", UNPROVABLE)
    function = silu.verify("f.si", "--unroll", "2").functions["collatz"]
    assert (function["verdict"], function["aborts"]) == ("bounded", [])
    assert "within 2 iterations" in function["reason"]
    assert [(check["kind"], check["line"]) for check in function["open_checks"]] == [("assertion", 6)]


def test_bug_beyond_the_bound_is_found(silu):
    silu.write("f.si", "def f(n: int) -> None:\n    for i in range(n):\n        assert i != 40\n")
    [abort] = silu.verify("f.si", "--unroll", "2").functions["f"]["aborts"]
    assert silu.replay(abort) == ("AssertionError", 3)


def test_explain_gives_an_invariant_in_the_programs_names(silu):
    source = "def f(limit: int) -> None:\n    low = 0\n    high = 0\n    while low < limit:\n"
    silu.write("f.si", source, "        low += 1\n        high += 2\n    assert high == 2 * low\n")
    [explanation] = silu.verify("f.si", "--explain").functions["f"]["explanation"]
    assert (explanation["kind"], explanation["line"]) == ("invariant", 4)
    invariant = " and ".join(f"({fact})" for fact in explanation["facts"])
    assert eval(invariant, {"limit": 5, "low": 3, "high": 6})
    assert not eval(invariant, {"limit": 5, "low": 5, "high": 9})
    assert f"loop at line 4:\n    {explanation['facts'][0]}\n" in silu.run("verify", "f.si", "--explain").stdout
    assert "loop at line" not in silu.run("verify", "f.si").stdout


def test_explain_gives_the_summary_of_a_recursive_callee(silu):
    depth = "def depth(levels: int) -> int:\n    return 1 if levels <= 0 else depth(levels - 1) + 1\n"
    silu.write("f.si", depth, "def share(n: int) -> int:\n    return 100 // depth(n)\n")
    explanations = silu.verify("f.si", "--explain").functions["share"]["explanation"]
    [summary] = [it for it in explanations if (it["kind"], it["function"]) == ("summary", "depth")]
    facts = " and ".join(f"({fact})" for fact in summary["facts"])
    assert eval(facts, {"levels": 2, "result": 3})
    assert not eval(facts, {"levels": 2, "result": 0})
    assert f"on return from depth:\n    {summary['facts'][0]}\n" in silu.run("verify", "f.si", "--explain").stdout


def test_transcript_gives_the_same_answers_when_run_again(silu):
    silu.write("f.si", PROVABLE)
    assert silu.verify("f.si", "--transcripts", "saved/smt").verdicts == {"provable": "ok"}
    [transcript] = (silu.folder / "saved/smt").glob("*provable.smt2")
    recorded = re.findall(r"^; (sat|unsat)$", transcript.read_text(), re.MULTILINE)
    again = subprocess.run([Z3, transcript], capture_output=True, text=True, timeout=HANG_SECONDS, check=True)
    assert "unsat" in recorded
    assert re.findall(r"^(sat|unsat)$", again.stdout, re.MULTILINE) == recorded


def test_folder_honours_gitignore(silu):
    silu.write("project/.gitignore", "build/\n*_old.si\n")
    for name in ["z.si", "inner/b.py", "a.si", "build/c.si", "inner/d_old.si", "notes.txt"]:
        silu.write(f"project/{name}", SAFE)
    files = [function["file"] for function in silu.verify("project").json["functions"]]
    assert files == ["project/a.si", "project/inner/b.py", "project/z.si"]
    assert silu.verify("project/build/c.si").verdicts == {"safe": "ok"}


def test_gitignore_is_read_as_git_reads_it(silu):
    silu.write(".gitignore", "*\n")
    silu.write("repo/.git/info/exclude", "local.py\n")
    silu.write(
        "repo/.gitignore", b"\xef\xbb\xbfgone.py\r\na{b\r\n*.{py,si}\r\n[\r\n\xe9\r\n/src/top.py\r\n!kept.py\r\n"
    )
    for name in ["gone.py", "local.py", "top.py", "kept.py", "a{b/c.py", "deep/top.py"]:
        silu.write(f"repo/src/{name}", SAFE)
    for folder in ["repo", "repo/src"]:
        run = silu.verify(folder)
        assert [function["file"] for function in run.json["functions"]] == ["repo/src/deep/top.py", "repo/src/kept.py"]
        assert run.status == 0


def test_functions_come_in_source_order(silu):
    names = [f"f{number * 7 % 30}" for number in range(30)]
    slow = "def slow(n: int) -> None:\n    for i in range(n):\n        assert i != 40\n"
    silu.write("f.si", slow, *(SAFE.replace("safe", name) for name in names))
    assert list(silu.verify("f.si", "--jobs", "4").verdicts) == ["slow", *names]


def test_report_is_the_same_on_every_run_and_for_any_jobs(silu):
    def report(jobs):
        functions = silu.verify(str(TESTS / "cases/core"), "--jobs", jobs).json["functions"]
        return [function | {"seconds": None} for function in functions]

    first = report("1")
    assert {"ok", "abort"} <= {function["verdict"] for function in first}
    assert report("3") == first
    assert report("3") == first


def test_type_error_is_an_error_in_si_and_not_ok_in_py(silu):
    for name in ["f.si", "f.py"]:
        silu.write(name, "def wrong(n: int) -> int:\n    return n + 'a'\n", SAFE)
    strict, lenient = silu.verify("f.si"), silu.verify("f.py")
    assert (strict.status, [error["line"] for error in strict.json["errors"]]) == (2, [2])
    assert (lenient.status, lenient.verdicts) == (3, {"wrong": "unknown", "safe": "ok"})
    assert "line 2" in lenient.functions["wrong"]["reason"]


def test_caller_of_a_skipped_function_is_verified(silu):
    silu.write("f.si", UNTYPED, "def caller(n: int) -> None:\n    untyped(n)\n")
    assert silu.verify("f.si").verdicts == {"untyped": "skipped", "caller": "ok"}
