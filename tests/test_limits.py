"""Input past a limit is refused by name, and input just inside it works. Neither overflows the stack."""

import pytest

HEAD = "def f(n: int) -> int:\n"


def brackets(depth):
    return f"{HEAD} return {'(' * depth}n{')' * depth}\n"


def chain(terms):
    return f"{HEAD} return {' + '.join(['n'] * terms)}\n"


def blocks(depth):
    headers = "".join(f"{' ' * level}if n > {-level}:\n" for level in range(1, depth))
    return f"{HEAD}{headers}{' ' * depth}return 7\n return 0\n"


def arms(count):
    rest = "".join(f" elif n == {count - arm}:\n  return {arm}\n" for arm in range(1, count))
    return f"{HEAD} if n == {count}:\n  return 0\n{rest} return -1\n"


def comment(size):
    return "#" * size


@pytest.mark.parametrize(
    ("build", "size", "cause"),
    [
        (brackets, 200_000, "brackets"),
        (chain, 500_000, "operators"),
        (blocks, 3_000, "blocks"),
        (comment, 17 << 20, "MiB"),
    ],
)
def test_past_a_limit(silu, build, size, cause):
    silu.write("f.si", build(size))
    run = silu.verify("f.si")
    [error] = run.json["errors"]
    assert run.status == 2
    assert cause in error["message"]
    assert "limit" in error["message"]
    text = silu.run("check", "f.si")
    assert text.status == 2
    assert len(text.stderr) < 2_000


@pytest.mark.parametrize(
    ("build", "size", "value"), [(brackets, 199, 1), (blocks, 99, 7), (chain, 4_000, 4_000), (arms, 2_000, 1_999)]
)
def test_inside_a_limit(silu, build, size, value):
    silu.write("f.si", build(size), "def g(n: int) -> None:\n print(f(n))\n")
    silu.write("main.si", build(size), "print(f(1))\n")
    assert silu.verify("f.si", "--timeout", "60").verdicts == {"f": "ok", "g": "ok"}
    assert silu.run("ir", "f.si").status == 0
    assert silu.run("interpret", "main.si").stdout == f"{value}\n"
