"""The programs in benches/programs: all agree with CPython, and the pure functions of the main ones are proved."""

import ast
import tomllib
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import TESTS, python

PROGRAMS = TESTS.parent / "benches/programs"
SIZES = tomllib.loads((PROGRAMS / "sizes.toml").read_text())
PROVED = (
    "arith dict fannkuch fib float jsonparse knucleotide list mandelbrot nbody spectral string trees wordcount".split()
)


def pure_functions(source: str) -> list[str]:
    """Every function and method but `main`, as CPython's parser finds them, so that `verify` cannot leave one out."""
    names = []
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{item.name}" for item in node.body if isinstance(item, ast.FunctionDef)]
        elif isinstance(node, ast.FunctionDef) and node.name != "main":
            names.append(node.name)
    return names


def test_every_program_has_a_twin_and_sizes():
    for suffix in [".si", ".rs"]:
        assert set(PROGRAMS.rglob(f"*{suffix}")) == {PROGRAMS / f"{name}{suffix}" for name in SIZES}
    assert {name for name in SIZES if "/" not in name} == set(PROVED)


@pytest.mark.parametrize("name", PROVED)
def test_pure_functions_are_proved(silu, name):
    path = PROGRAMS / f"{name}.si"
    functions = pure_functions(path.read_text())
    assert functions
    run = silu.verify(*(f"--func={function}" for function in functions), str(path))
    assert run.verdicts == dict.fromkeys(functions, "ok")
    assert run.status == 0


def test_compiled_programs_agree_with_cpython(silu):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: compare_with_cpython(silu, "run", name), SIZES))


@pytest.mark.parametrize("name", PROVED)
def test_interpreted_programs_agree_with_cpython(silu, name):
    compare_with_cpython(silu, "interpret", name)


def compare_with_cpython(silu, command, name):
    arguments = [str(PROGRAMS / f"{name}.si"), str(SIZES[name]["small"])]
    expected = python(TESTS / "oracle/cpython.py", *arguments)
    assert (expected.returncode, expected.stderr) == (0, "")
    assert expected.stdout
    run = silu.run(command, *arguments)
    assert (run.status, run.stdout, run.stderr) == (0, expected.stdout, ""), name
