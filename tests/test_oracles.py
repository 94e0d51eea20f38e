"""Labelled cases, whole programs and generated programs, all judged by CPython."""

import pytest
from conftest import SANITIZED, SILU, TESTS, python

HANG_SECONDS = 1200
PERCENT_RIGHT = {
    "core": 100,
    "python": 100,
    "reports": 100,
    "regressions": 100,
    "loops": 96,
    "heap": 96,
    "numeric": 96,
    "hard": 70,
    "objects": 95,
    "flow": 95,
    "library": 90,
    "soundness": 60,
    # Obscure Python that once got a false verdict, and may stay undecided.
    "audit": 5,
    "quiet": 95,
    "fixes": 90,
    "idioms": 100,
    "fresh/core": 100,
    "fresh/loops": 90,
    "fresh/heap": 90,
    "fresh/hard": 50,
    "fresh/objects": 90,
    "fresh/classes": 90,
    "fresh/flow": 85,
    "fresh/library": 80,
    "fresh/quiet": 85,
    "fresh/fixes": 75,
}
FOLDERS = sorted(
    {
        file.parent.relative_to(TESTS / "cases").as_posix()
        for file in TESTS.glob("cases/**/*.*")
        if file.suffix in (".si", ".py")
    }
)


@pytest.mark.parametrize("folder", sorted({*FOLDERS, *PERCENT_RIGHT}))
def test_enough_cases_are_right_and_none_is_wrong(silu, folder):
    cases, least = TESTS / "cases" / folder, PERCENT_RIGHT[folder]
    score, env = TESTS / "oracle/score.py", silu.env | {"PYTHONPATH": str(cases)}
    run = python(score, "--silu", SILU, "--at-least", least, cases, env=env, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("command", "flags"), [("interpret", ""), ("run", ""), ("run", SANITIZED), ("run --prove", SANITIZED)]
)
def test_programs_agree_with_cpython(silu, command, flags):
    arguments = ["--silu", SILU, "--with", command, TESTS / "programs"]
    env = silu.env | {"CFLAGS": flags, "SILU_CHECK_RUNTIME": str(int((command, flags) == ("run", SANITIZED)))}
    run = python(TESTS / "oracle/conform.py", *arguments, env=env, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("folder", "command", "flags"),
    [
        ("objects", "interpret", ""),
        ("objects", "run", SANITIZED),
        ("everyday", "interpret", ""),
        ("everyday", "run", ""),
        ("everyday", "run --prove", SANITIZED),
        ("features", "interpret", ""),
        ("lifetimes", "interpret", ""),
        ("lifetimes", "run", SANITIZED),
        ("scripts", "interpret", ""),
        ("snippets", "interpret", ""),
    ],
)
def test_scripts_agree_with_cpython(silu, folder, command, flags):
    arguments = ["--silu", SILU, "--with", command, TESTS / "programs" / folder]
    run = python(TESTS / "oracle/conform.py", *arguments, env=silu.env | {"CFLAGS": flags}, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("command", "flags", "count"), [("interpret", "", 40), ("run", SANITIZED, 3), ("run --prove", "-O0", 1)]
)
def test_generated_scripts(silu, command, flags, count):
    arguments, env = ["--silu", SILU, "--with", command, "--modules", count], silu.env | {"CFLAGS": flags}
    run = python(TESTS / "generated/compiled.py", *arguments, env=env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_programs(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--programs", 150]
    run = python(TESTS / "generated/check.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


@pytest.mark.parametrize(
    ("flags", "arguments"),
    [("", ["--functions", 60]), ("-O1 -fsanitize=address,undefined", ["--functions", 12, "--prove"])],
)
def test_generated_loops(silu, flags, arguments):
    arguments, env = ["--silu", SILU, "--seed", len(flags), *arguments], silu.env | {"CFLAGS": flags}
    run = python(TESTS / "generated/loops.py", *arguments, env=env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_programs_without_annotations(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--programs", 50]
    run = python(TESTS / "generated/untyped.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_modules_of_classes(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--modules", 40]
    run = python(TESTS / "generated/objects.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_exceptions_generators_and_closures(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--modules", 30]
    run = python(TESTS / "generated/flow.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_class_invariants(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--modules", 30, "--at-least", 80]
    run = python(TESTS / "generated/invariants.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr


def test_generated_narrowing(silu):
    arguments = ["--silu", SILU, "--seed", 1, "--modules", 15, "--at-least", 80]
    run = python(TESTS / "generated/narrowing.py", *arguments, env=silu.env, cwd=silu.folder, timeout=HANG_SECONDS)
    assert run.returncode == 0, run.stdout + run.stderr
