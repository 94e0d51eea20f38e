"""Silu refuses a file just when CPython's compiler does."""

import warnings

import pytest

SOURCES = [
    "x = 2\nglobal x",
    "import x\nglobal x",
    "def f():\n x = 2\n global x",
    "def f():\n print(x)\n global x",
    "def f():\n def x(): pass\n global x",
    "def f():\n [x for x in []]\n lambda: x\n global x",
    "def f():\n [y for y in x]\n global x",
    "def f():\n global x\n x: int = 1",
    "global x\nx: int = 1",
    "def f(x):\n global x",
    "def f():\n nonlocal x",
    "x = 1\ndef f():\n nonlocal x",
    "def f():\n def g():\n  nonlocal x\n x = 1",
    "def f(x):\n def g():\n  x = 1\n  nonlocal x",
    "def f(x):\n def g():\n  global x\n  nonlocal x",
    "def f(x):\n def g():\n  global x\n  def h():\n   nonlocal x",
    "def f(x):\n class C:\n  def g(self):\n   nonlocal x",
    "class C:\n x = 1\n def f(self):\n  nonlocal x",
    "class C:\n def f(self):\n  nonlocal __class__",
    "def f():\n await g()",
    "await g()",
    "async def f():\n lambda: await g()",
    "async def f():\n def g(x=await h()): pass",
    "def f():\n return (await x for x in [])",
    "def f():\n return [await x for x in []]",
    "def f():\n return [x async for x in g()]",
    "async def f():\n return [[y async for y in x] for x in []]",
    "def f():\n async for x in g(): pass",
    "def f():\n async with g(): pass",
    "async def f():\n yield from g()",
    "async def f():\n yield 1\n return 2",
    "async def f():\n yield 1\n return",
    "def f():\n return [(yield) for x in []]",
    "def f():\n return [x for x in (yield)]",
    "class C:\n yield 1",
    "class C:\n return",
    "for x in []:\n def f():\n  break",
    "try:\n pass\nexcept:\n pass\nexcept Exception:\n pass",
    "def f(a, a): pass",
    "f(a=1, a=2)",
    "x = 1\nfrom __future__ import annotations",
    "from __future__ import nothing",
    "def f():\n from x import *",
    "*a, *b = x",
    "__debug__ = 1",
    "[i := 0 for i in []]",
    "class C:\n [(y := x) for x in []]",
    "match x:\n case a:\n  pass\n case 1:\n  pass",
    "match x:\n case [a] | [b]:\n  pass",
    "for x in []:\n try:\n  pass\n except* Exception:\n  break",
]


@pytest.mark.parametrize("source", SOURCES)
def test_agrees_with_cpython(silu, source):
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(source, "f.py", "exec")
        is_refused = False
    except SyntaxError:
        is_refused = True
    silu.write("f.py", source, "\n")
    errors = silu.verify("f.py").json["errors"]
    assert ["syntax error" in error["message"] and error["line"] > 0 for error in errors] == [True] * is_refused
