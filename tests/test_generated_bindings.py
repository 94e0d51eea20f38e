"""Generated projects that vary what a name means, judged by CPython."""

from conftest import SILU, TESTS, python

SCRIPT = TESTS / "generated/bindings.py"


def test_generated_bindings(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--modules", 1000, "--at-least", 30]
    run = python(SCRIPT, *arguments, env=silu.env, cwd=silu.folder)
    assert run.returncode == 0, run.stdout + run.stderr


def test_false_verdicts_are_noticed(silu):
    """The real report, with each abort's witness moved off its line and each `unknown` called `ok`."""
    liar = silu.script(
        "liar",
        f"""\
        import json, subprocess, sys
        report = json.loads(subprocess.run([{str(SILU)!r}, *sys.argv[1:]], capture_output=True).stdout)
        for function in report["functions"]:
            function["verdict"] = function["verdict"].replace("unknown", "ok")
            for abort in function["aborts"]:
                abort["line"] += 1
        print(json.dumps(report))
        """,
    )
    run = python(SCRIPT, "--silu", liar, "--seed", 1, "--modules", 30, env=silu.env, cwd=silu.folder)
    assert run.returncode == 1, run.stdout + run.stderr
    assert "is called ok, but raises" in run.stdout
    assert "fails at" in run.stdout
