"""What `silu verify` prints: each format, colour, logging, and text that comes from the user's files."""

import contextlib
import os
import pty
import re
import select

import pytest
from conftest import HANG_SECONDS, ILL_FORMED, PROVABLE, SAFE, UNSAFE, UNTYPED

STATS = """\
def clamp(n: int) -> int:
    return 0 if n < 0 else n


def mean(xs: list[int]) -> float:
    total = 0
    for x in xs:
        total += x
    return total / len(xs)


def load(source):
    return source
"""
STATS_REPORT = """\
clamp    ok — no abort reachable
mean     possible abort: division by zero at line 9 under [len(xs) == 0]
load     skipped — parameter 'source' has no annotation (line 12)

stats.si:9: ZeroDivisionError: division by zero
  |
9 |     return total / len(xs)
  |            ^^^^^^^^^^^^^^^
  = witness: mean([])
  = when: len(xs) == 0
  = help: require(len(xs) > 0) would rule this out

1 ok, 1 possible abort, 1 skipped in T s. Not checked: overflow, raise (see --check), memory, stack, termination.
"""
CONTROLS = "\x1b]0;title\x07\x1b[2J\x08\x7f\x9b\u202e"


def on_terminal(silu, *arguments):
    silu.env["TERM"] = "xterm-256color"
    reader, writer = pty.openpty()
    output = b""
    with silu.start(*arguments, stdout=writer, stderr=writer) as process:
        os.close(writer)
        with contextlib.suppress(OSError):  # Linux ends a terminal's output with EIO.
            while select.select([reader], [], [], HANG_SECONDS)[0] and (chunk := os.read(reader, 4096)):
                output += chunk
        os.close(reader)
        process.kill()
    return output.decode()


def test_text(silu):
    silu.write("stats.si", STATS)
    run = silu.run("verify", "stats.si")
    assert (re.sub(r"in \d+\.\d\d s", "in T s", run.stdout), run.stderr) == (STATS_REPORT, "")


def test_ok_carries_its_conditions(silu):
    source = "def f(n: int) -> int:\n    require(n > 0)\n    if n == 5:\n        raise ValueError\n    return n + 1\n"
    silu.write("f.si", source)
    line = "f    ok — no abort reachable given n > 0 (overflow not checked; raises ValueError at line 4)\n"
    assert silu.run("verify", "f.si").stdout.startswith(line)


def test_json(silu):
    silu.write("stats.si", STATS)
    run = silu.verify("stats.si")
    assert (run.json["schema"], run.json["errors"], run.stderr) == (1, [], "")
    assert run.json["not_checked"] == ["overflow", "raise", "memory", "stack", "termination"]
    mean = run.functions["mean"]
    assert mean.items() >= {"file": "stats.si", "line": 5, "verdict": "abort", "reason": None}.items()
    assert isinstance(mean["seconds"], float)
    [abort] = mean["aborts"]
    assert abort.items() >= {"kind": "division-by-zero", "file": "stats.si", "line": 9, "column": 12}.items()
    assert abort.items() >= {"condition": "len(xs) == 0", "replay": "mean([])", "stdin": ""}.items()


def test_sarif(silu):
    silu.write("my code.si", SAFE, UNSAFE)
    run = silu.run("verify", "my code.si", "--format", "sarif")
    assert (run.status, run.json["version"]) == (1, "2.1.0")
    [report] = run.json["runs"]
    [result] = report["results"]
    assert (result["ruleId"], result["level"]) == ("division-by-zero", "error")
    assert result["ruleId"] in [rule["id"] for rule in report["tool"]["driver"]["rules"]]
    assert "unsafe(3)" in result["message"]["text"]
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20code.si"
    assert place["region"] == {"startLine": 4, "startColumn": 12, "endColumn": 25}


def test_sarif_is_what_github_accepts(silu):
    source = "def first(table: dict[int, int]) -> int:\n    return table[0] + table[0 ] // len(table)\n"
    silu.write("f.py", source, UNSAFE)
    silu.write("binary.py", "\0")
    [before] = silu.run("verify", "f.py", "binary.py", "--format", "sarif").json["runs"]
    assert any("witness: first({{}})" in result["message"]["text"] for result in before["results"])
    assert all(result["locations"][0]["physicalLocation"]["region"]["startLine"] for result in before["results"])
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in before["tool"]["driver"]["rules"])
    silu.write("f.py", "\n", UNSAFE.replace("10 // (n - 3)", "(10//(n-3))"), source)
    [after] = silu.run("verify", "f.py", "binary.py", "--format", "sarif").json["runs"]
    prints = [
        {it["partialFingerprints"]["primaryLocationLineHash"] for it in run["results"]} for run in (before, after)
    ]
    assert (prints[0], len(prints[0])) == (prints[1], 3)


def test_sarif_error_without_a_file_is_no_result(silu):
    silu.write("f.si", PROVABLE)
    silu.env["SILU_Z3"] = "nowhere"
    [run] = silu.run("verify", "f.si", "--format", "sarif").json["runs"]
    [invocation] = run["invocations"]
    assert (run["results"], invocation["executionSuccessful"]) == ([], False)
    assert "SILU_Z3" in invocation["toolExecutionNotifications"][0]["message"]["text"]


def test_github_gets_exact_file_names(silu):
    silu.write("a\t\x1b[1m\u202e.si", UNSAFE)
    assert silu.run("verify", ".", "--format", "github").stdout.startswith("::error file=./a\t\x1b[1m\u202e.si,line=2,")


def test_github(silu):
    silu.write("a,b.si", SAFE, UNSAFE)
    silu.write("bad.si", ILL_FORMED)
    run = silu.run("verify", "a,b.si", "bad.si", "--format", "github")
    error, abort = [line for line in run.stdout.splitlines() if line.startswith("::")]
    assert run.status == 2
    assert error.startswith("::error file=bad.si,line=1,")
    assert abort.startswith("::error file=a%2Cb.si,line=4,col=12,")
    assert abort.endswith("by zero under [n == 3]%0Awitness: unsafe(3)%0Ahelp: require(n != 3) would rule this out")


def test_terminal_gets_colour(silu):
    silu.write("f.si", SAFE)
    assert "\x1b[32mok" in on_terminal(silu, "verify", "f.si")


def test_no_color_is_honoured(silu):
    silu.write("f.si", SAFE, UNSAFE, UNTYPED)
    silu.write("bad.si", ILL_FORMED)
    silu.env["NO_COLOR"] = "1"
    output = on_terminal(silu, "verify", "f.si", "bad.si")
    assert "possible abort" in output
    assert "syntax error" in output
    assert not re.search(r"\x1b\[[\d;]*m", output)


@pytest.mark.parametrize("command", ["verify", "verify --format github", "symbolic", "check", "ir", "interpret"])
def test_control_characters_do_not_reach_the_terminal(silu, command):
    name = f"a{CONTROLS}.si"
    source = f"def f(s: str) -> int:\n    return 1 // int(s != '{CONTROLS}')  # {CONTROLS}\n"
    last = f"x: int = '{CONTROLS}'\n" if command == "check" else f"assert False, '{CONTROLS}'\n"
    silu.write(name, source, last)
    output = on_terminal(silu, *command.split(), name)
    assert "title" in output
    assert not re.search("\x1b]|\x1b\\[2J|[\x07\x08\x7f\x9b\u202e]", output)


def test_json_keeps_control_characters_in_a_path(silu):
    name = f"a{CONTROLS}.si"
    silu.write(name, SAFE)
    assert silu.verify(name).functions["safe"]["file"] == name


def test_log_goes_to_stderr_on_request(silu):
    silu.write("f.si", PROVABLE)
    assert silu.verify("f.si").stderr == ""
    silu.env["SILU_LOG"] = "trace"
    run = silu.verify("--no-cache", "f.si")
    assert "query" in run.stderr
    assert run.verdicts == {"provable": "ok"}
