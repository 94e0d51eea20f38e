"""Written by `silu symbolic --emit-tests`: one test for each path, which pins what the code does today."""

import __future__

import ast
import dataclasses
import functools
import importlib.abc
import importlib.machinery
import importlib.util
import inspect
import io
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

import pytest

NAME = ""
SOURCE = b""


def require(condition: object) -> None:
    if not condition:
        raise AssertionError("precondition")


def ensure(predicate: Callable[..., object]) -> Callable[[Any], Any]:
    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def checked(*args: Any, **kwargs: Any) -> Any:
            passed = inspect.signature(function).bind(*args, **kwargs)
            passed.apply_defaults()
            visible = passed.arguments | {"result": function(*args, **kwargs)}
            if not predicate(*map(visible.get, inspect.signature(predicate).parameters)):
                raise AssertionError("postcondition")
            return visible["result"]

        return checked

    return decorate


def execute(source: str | bytes, name: str, module: types.ModuleType) -> None:
    tree = ast.parse(source, name)
    for node in tree.body:
        if isinstance(node, ast.ClassDef) and Path(name).suffix != ".py" and not node.decorator_list and not node.bases:
            if all(getattr(member, "name", "") != "__init__" for member in node.body):
                node.decorator_list.append(ast.copy_location(ast.Name("_dataclass", ast.Load()), node))
    vars(module).update(require=require, ensure=ensure, _dataclass=dataclasses.dataclass)
    exec(compile(tree, name, "exec", __future__.annotations.compiler_flag), vars(module))


class Neighbours(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the `.si` and `.py` files beside the one under test."""

    def find_spec(self, name: str, path: object, target: object = None) -> importlib.machinery.ModuleSpec | None:
        stem = (Path(__file__).resolve().parent / NAME).parent.joinpath(*name.split("."))
        suffixes = [".py", ".si"] if NAME.endswith(".py") else [".si", ".py"]
        for base, inner in [(stem / "__init__", [str(stem)]), (stem, None)]:
            for file in filter(Path.is_file, map(base.with_suffix, suffixes)):
                return importlib.util.spec_from_file_location(name, file, loader=self, submodule_search_locations=inner)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        file = Path(module.__file__ or "")
        execute(file.read_bytes(), str(file), module)


def run(replay: str, stdin: str = "") -> object:
    """Loads the module afresh, runs the statements in it, and returns the value of the last."""
    module, contracts = types.ModuleType("under_test"), types.ModuleType("silu")
    vars(contracts).update(require=require, ensure=ensure)
    *setup, call = replay.split("\n")
    with (
        mock.patch.dict(sys.modules, under_test=module, silu=contracts),
        mock.patch("sys.argv", [NAME]),
        mock.patch("sys.meta_path", [Neighbours(), *sys.meta_path]),
    ):
        execute(SOURCE, NAME, module)
        exec("\n".join(setup), vars(module))
        with mock.patch("sys.stdin", io.StringIO(stdin)):
            return eval(call, vars(module))


pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")
