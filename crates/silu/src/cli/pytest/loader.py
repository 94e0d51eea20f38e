"""For the tests of a file that `import` cannot load: a `.si` file, or one whose name is no identifier."""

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

import pytest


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


@dataclasses.dataclass
class Neighbours(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the `.si` and `.py` files beside the one under test."""

    file: Path
    monkeypatch: pytest.MonkeyPatch

    def find_spec(self, name: str, path: object, target: object = None) -> importlib.machinery.ModuleSpec | None:
        stem = self.file.parent.joinpath(*name.split("."))
        suffixes = [".py", ".si"] if self.file.suffix == ".py" else [".si", ".py"]
        for base, inner in [(stem / "__init__", [str(stem)]), (stem, None)]:
            for file in filter(Path.is_file, map(base.with_suffix, suffixes)):
                return importlib.util.spec_from_file_location(name, file, loader=self, submodule_search_locations=inner)
        return None

    def exec_module(self, module: types.ModuleType) -> None:
        # This has the module forgotten when the test ends.
        self.monkeypatch.setitem(sys.modules, module.__name__, sys.modules.pop(module.__name__))
        file = Path(module.__file__ or "")
        execute(file.read_bytes(), str(file), module)


@pytest.fixture
def load(monkeypatch: pytest.MonkeyPatch) -> Callable[..., Any]:
    """Gives a function that loads a file afresh, by its path from this one."""

    def load_file(path: str, name: str = "under_test", source: str | None = None) -> types.ModuleType:
        file, module, contracts = (
            Path(__file__).resolve().parent / path,
            types.ModuleType(name),
            types.ModuleType("silu"),
        )
        vars(contracts).update(require=require, ensure=ensure)
        monkeypatch.setitem(sys.modules, name, module)
        monkeypatch.setitem(sys.modules, "silu", contracts)
        monkeypatch.setattr(sys, "meta_path", [Neighbours(file, monkeypatch), *sys.meta_path])
        execute(file.read_bytes() if source is None else source, str(file), module)
        return module

    monkeypatch.setattr(sys, "argv", ["program"])
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    return load_file


pytestmark = pytest.mark.filterwarnings("ignore::SyntaxWarning")
