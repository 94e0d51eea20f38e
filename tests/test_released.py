"""What is released, used as a client would use it. A release may add to this, and may change none of it.

Other files pin how each flag behaves. This one pins the names and shapes that scripts rely on.
"""

import dataclasses
import inspect
import re
from types import NoneType

import pytest
from conftest import ILL_FORMED, PROVABLE, SAFE, UNSAFE, UNTYPED

FLAGS = {
    "verify": "--func --unroll --timeout --check --assume-leading-asserts --strict --allow-undecided --show "
    "--no-config --explain --jobs -j --format --transcripts",
    "symbolic": "--source --func --unroll --timeout --max-paths --format --emit-tests",
    "equiv": "--unroll --timeout --format",
    "build": "--output -o --emit --prove",
    "run": "--prove",
}
MAYBE_TEXT = (str, NoneType)
PLACE = {"file": str, "line": int, "column": int}
DIAGNOSTIC = PLACE | {"message": str}
CHECK = PLACE | {"kind": str, "message": str, "ignored": bool}
ABORT = CHECK | {"condition": str, "replay": str, "stdin": str, "require": MAYBE_TEXT}
EXPLANATION = PLACE | {"kind": str, "function": str, "facts": [str]}
FUNCTION = PLACE | {
    "name": str,
    "verdict": str,
    "reason": MAYBE_TEXT,
    "ignored": bool,
    "seconds": float,
    "aborts": [ABORT],
    "open_checks": [CHECK],
    "preconditions": [str],
    "raises": [CHECK],
    "overflow_unchecked": bool,
    "explanation": [EXPLANATION],
}
PATH = {
    "condition": str,
    "forks": [str],
    "outcome": str,
    "returns": MAYBE_TEXT,
    "check": (CHECK, NoneType),
    "replay": MAYBE_TEXT,
    "stdin": str,
    "value": MAYBE_TEXT,
    "exception": MAYBE_TEXT,
}
DEAD_BRANCH = PLACE | {"condition": str, "never": bool}
PATHS = PLACE | {"name": str, "complete": bool, "paths": [PATH], "dead_branches": [DEAD_BRANCH], "notes": [str]}
EQUIV = {"schema": int, "verdict": str, "reason": MAYBE_TEXT, "replay": [str], "stdin": str, "outcomes": [str]}
DATACLASSES = {
    "Diagnostic": DIAGNOSTIC,
    "Check": CHECK,
    "Abort": ABORT,
    "Explanation": EXPLANATION,
    "FunctionReport": FUNCTION,
    "Report": ["functions", "errors", "not_checked", "exit_code"],
    "SymbolicPath": PATH,
    "DeadBranch": DEAD_BRANCH,
    "FunctionPaths": PATHS,
    "SymbolicReport": ["functions"],
    "SymbolicExecutor": ["functions", "unroll", "max_paths", "timeout"],
}

DOUBLES = """\
def doubles(limit: int) -> None:
    require(limit > 0)
    if limit == 7:
        raise ValueError
    low = 0
    high = 0
    while low < limit:
        low += 1
        high += 2
    assert high == 2 * low
"""
VACUOUS = "def vacuous(n: int) -> int:\n    require(n < 0 < n)\n    return n\n"
ASSERTS = "def asserts(n: int) -> int:\n    assert n > 0\n    return 10 // n\n"
BRANCHES = """\
def branches(n: int) -> int:
    if n == 1:
        raise ValueError
    if n == 2:
        while n > 0:
            n = 1
    if n == 1:
        return 1
    return 10 // n
"""


def departures(value, shape, path="$"):
    """Where the JSON lacks a field or has another type. A tuple offers choices, and further fields are allowed."""
    if isinstance(shape, tuple):
        return min((departures(value, choice, path) for choice in shape), key=len)
    if isinstance(shape, list) and isinstance(value, list):
        return [fault for item in value for fault in departures(item, shape[0], f"{path}[]")]
    if isinstance(shape, dict) and isinstance(value, dict):
        return [fault for key in shape for fault in departures(value.get(key, ...), shape[key], f"{path}.{key}")]
    return [] if type(value) is shape else [f"{path} is {value!r}"]


@pytest.mark.parametrize("command", FLAGS)
def test_flags(silu, command):
    run = silu.run(command, "--help")
    assert run.status == 0
    assert set(FLAGS[command].split()) <= set(re.findall(r"(?<= )--?[a-z][a-z-]*", run.stdout))


def test_version_and_unknown_command(silu):
    version = silu.run("--version")
    assert version.status == 0
    assert re.fullmatch(r"silu \d+\.\d+\.\d+\S*\n", version.stdout)
    assert silu.run("prove-it").status == 2


@pytest.mark.parametrize("shell", ["zsh", "fish", "elvish", "powershell"])
def test_completions(silu, shell):
    run = silu.run("completions", shell)
    assert (run.status, "assume-leading-asserts" in run.stdout) == (0, True)


@pytest.mark.parametrize("output", ["text", "json", "sarif", "github"])
def test_exit_codes_are_the_same_in_every_format(silu, output):
    def status(source, *flags):
        return silu.run("verify", str(silu.write("f.si", source)), "--format", output, *flags).status

    sources = [SAFE, UNSAFE, ILL_FORMED, VACUOUS]
    assert [status(source) for source in sources] == [0, 1, 2, 3]
    assert [status(source, "--allow-undecided") for source in sources] == [0, 1, 2, 0]


def test_json_of_verify(silu):
    silu.write("f.si", DOUBLES, UNSAFE, VACUOUS, UNTYPED)
    silu.write("bad.si", ILL_FORMED)
    run = silu.verify("f.si", "bad.si", "--explain")
    shape = {"schema": int, "not_checked": [str], "errors": [DIAGNOSTIC], "functions": [FUNCTION]}
    assert departures(run.json, shape) == []
    assert run.verdicts == {"doubles": "ok", "unsafe": "abort", "vacuous": "unknown", "untyped": "skipped"}
    assert [function["reason"] is None for function in run.functions.values()] == [True, True, False, False]
    doubles = run.functions["doubles"]
    assert (doubles["line"], doubles["column"], doubles["preconditions"]) == (1, 5, ["limit > 0"])
    assert [(check["kind"], check["line"]) for check in doubles["raises"]] == [("raise", 4)]
    assert (doubles["overflow_unchecked"], len(doubles["explanation"]), len(run.json["errors"])) == (True, 1, 1)


def test_json_of_an_open_check(silu):
    silu.write("f.py", "def power(x: float) -> float:\n    return x**0.5\n")
    checks = silu.verify("f.py").functions["power"]["open_checks"]
    assert checks
    assert departures(checks, [CHECK]) == []


def test_json_of_symbolic(silu):
    silu.write("f.si", BRANCHES)
    run = silu.run("symbolic", "f.si", "--format", "json", "--unroll", "2", "--timeout", "5")
    assert (run.status, run.json["schema"], departures(run.json, {"functions": [PATHS]})) == (0, 1, [])
    paths = {path["outcome"]: path for path in run.functions["branches"]["paths"]}
    assert set(paths) == {"return", "abort", "raise", "cut"}
    assert (paths["abort"]["exception"], paths["abort"]["check"]["kind"]) == ("ZeroDivisionError", "division-by-zero")
    dead = "def f(n: int) -> None:\n    if n < n:\n        print(n)\n"
    [function] = silu.run("symbolic", "--source", dead, "--format", "json").json["functions"]
    assert (departures(function, PATHS), len(function["dead_branches"])) == ([], 1)


@pytest.mark.parametrize(
    ("first", "second", "verdict", "status"),
    [("safe", "safe", "equivalent", 0), ("safe", "unsafe", "differs", 1), ("vacuous", "safe", "unknown", 3)],
)
def test_json_of_equiv(silu, first, second, verdict, status):
    silu.write("f.si", SAFE, UNSAFE, VACUOUS)
    run = silu.run("equiv", f"f.si:{first}", f"f.si:{second}", "--format", "json", "--unroll", "2", "--timeout", "5")
    assert (run.status, run.json["schema"], run.json["verdict"]) == (status, 1, verdict)
    assert departures(run.json, EQUIV) == []
    assert len(run.json["replay"]) == len(run.json["outcomes"]) == (2 if verdict == "differs" else 0)


def test_sarif_has_errors_aborts_and_warnings(silu):
    silu.write("f.si", SAFE, UNSAFE, VACUOUS, UNTYPED)
    silu.write("bad.si", ILL_FORMED)
    [run] = silu.run("verify", "f.si", "bad.si", "--format", "sarif").json["runs"]
    assert departures(run, {"tool": {"driver": {"name": str, "version": str, "rules": [{"id": str}]}}}) == []
    assert (run["tool"]["driver"]["name"], run["columnKind"]) == ("silu", "unicodeCodePoints")
    levels = {result["ruleId"]: result["level"] for result in run["results"]}
    assert levels == {"error": "error", "division-by-zero": "error", "not-proved": "warning"}
    assert set(levels) <= {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_every_setting_takes_effect(silu):
    settings = "allow-undecided = true\nassume-leading-asserts = true\ncheck = ['raise']\nexplain = true\njobs = 1\n"
    silu.write("pyproject.toml", "[tool.silu]\n", settings, "show = 'all'\nstrict = true\ntimeout = 5\nunroll = 4\n")
    silu.write("f.si", ASSERTS, DOUBLES.replace("limit == 7", "limit == 0"), VACUOUS)
    run = silu.verify("f.si")
    assert (run.status, run.verdicts) == (0, {"asserts": "ok", "doubles": "ok", "vacuous": "unknown"})
    assert ("raise" in run.json["not_checked"], len(run.functions["doubles"]["explanation"])) == (False, 1)


def test_settings_for_strictness_and_the_view(silu):
    silu.write("pyproject.toml", "[tool.silu]\nstrict = true\nshow = 'findings'\nassume_leading_asserts = true\n")
    silu.write("f.py", ASSERTS, UNTYPED)
    run = silu.run("verify", "f.py")
    assert (run.status, "no abort reachable" in run.stdout) == (3, False)


def test_ignore_comment_may_end_any_line_of_the_operation(silu):
    silu.write("f.py", "def f(n: int) -> int:\n    return (10 //\n        n)  # silu: ignore[division-by-zero] why\n")
    run = silu.verify("f.py")
    assert (run.status, run.verdicts, run.functions["f"]["ignored"]) == (0, {"f": "abort"}, True)


@pytest.mark.parametrize("name", DATACLASSES)
def test_dataclass_is_built_from_the_released_fields_alone(api, name):
    fields = {field: object() for field in DATACLASSES[name]}
    by_position, by_name = getattr(api, name)(*fields.values()), getattr(api, name)(**fields)
    assert (name in api.__all__, dataclasses.is_dataclass(by_name), by_position) == (True, True, by_name)
    assert {field: getattr(by_position, field) for field in fields} == fields


def test_python_functions_keep_their_parameters(api, silu):
    path = silu.write("f.si", ASSERTS, PROVABLE)
    options = {"unroll": 2, "timeout": 5, "check": ["raise"], "assume_leading_asserts": True, "explain": True}
    report = api.verify(path, functions=["asserts"], jobs=1, **options)
    assert (report.exit_code, [(it.name, it.verdict) for it in report.functions]) == (0, [("asserts", "ok")])
    paths = api.execute_symbolic_from_file_with_executor(file=path, executor=api.SymbolicExecutor(["asserts"]))
    assert [function.name for function in paths.functions] == ["asserts"]
    assert dataclasses.astuple(api.SymbolicExecutor())[:4] == ((), 8, 256, 10)
    assert "source" in inspect.signature(api.SymbolicExecutor.execute_source).parameters
    assert issubclass(api.SiluError, Exception)
