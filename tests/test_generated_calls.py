"""Calls of the builtins and of the models of the standard library, judged by CPython."""

from conftest import SILU, TESTS, python

HANG_SECONDS = 1200


def calls(silu, *arguments):
    script = TESTS / "generated/calls.py"
    run = python(script, "--silu", SILU, *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_every_library_function_has_a_template(silu):
    calls(silu, "--coverage")


def test_generated_calls(silu):
    calls(silu, "--seed", 1, "--calls", 500, "--timeout", 0.25, "--jobs", 2, "--at-least", 40)
