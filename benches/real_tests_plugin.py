"""A pytest plugin for `real_tests.py`: records each exception that leaves an annotated function of one package.

    pytest -p real_tests_plugin --watch PACKAGE_FOLDER --record OUT.json

The package is imported with each such function's body inside `with Call(...)`. Its lines, its locals and the depth of
the stack stay as they were.
"""

import ast
import dataclasses
import dis
import functools
import importlib.abc
import importlib.machinery
import json
import re
import sys
from collections import Counter
from collections.abc import Generator, Sequence
from pathlib import Path
from types import CodeType, FrameType, ModuleType, TracebackType
from typing import Any
from unittest import mock

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests/oracle"))

import cpython  # noqa: E402
import packages  # noqa: E402
import score  # noqa: E402
from real_tests import Escape, Excuse  # noqa: E402

PROTOCOLS: dict[str, type[Exception]] = {
    "__getitem__": LookupError,
    "__delitem__": LookupError,
    "__getattr__": AttributeError,
    "__next__": StopIteration,
}
RAISES_SECTION = re.compile(r":raises? ([\w., ]+):|^ *Raises:?\n((?:.+\n?)+)", re.MULTILINE)


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--watch", type=Path)
    parser.addoption("--record", type=Path)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> None:
    options = early_config.known_args_namespace
    recorder = Recorder(options.watch, options.record)
    # pytest has imported its own `packaging` by now.
    for name in [name for name in sys.modules if name.partition(".")[0] == options.watch.name]:
        del sys.modules[name]
    sys.meta_path.insert(0, recorder)
    early_config.pluginmanager.register(recorder)


class Recorder(importlib.abc.MetaPathFinder):
    def __init__(self, package: Path, output: Path) -> None:
        self.package, self.output = package, output
        self.trees: dict[str, ast.Module] = {}
        """Of the package's files, as they were written."""
        self.functions: list[Function] = []
        self.escapes: Counter[Escape] = Counter()
        self.examples: dict[Escape, str] = {}
        self.test = ""
        self.breach: Excuse | None = None
        """An assumption that the running test has broken. What it built since may be in any state."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> importlib.machinery.ModuleSpec | None:
        if not self.owns(name):
            return None
        spec = importlib.machinery.PathFinder.find_spec(name, path or [str(self.package.parent)])
        if spec and spec.origin:
            spec.loader = Loader(self, name, spec.origin)
        return spec

    def owns(self, module: str) -> bool:
        parts = module.split(".")
        return parts[0] == self.package.name and "tests" not in parts

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self.test, self.breach = item.nodeid, None
        return (yield)

    def pytest_configure(self) -> None:
        for patcher, method in [(pytest.MonkeyPatch, "setattr"), (type(mock.patch("sys.argv")), "__enter__")]:
            setattr(patcher, method, self.noting_patches(getattr(patcher, method)))

    def noting_patches(self, patch: Any) -> Any:
        def noted(*args: object, **kwargs: object) -> object:
            self.breach = Excuse.PATCHED
            return patch(*args, **kwargs)

        return noted

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        record = {
            "tests": {it: len(terminalreporter.stats.get(it, [])) for it in ("passed", "failed", "error")},
            "entered": sum(function.was_entered for function in self.functions),
            "escapes": [[dataclasses.asdict(it), count, self.examples[it]] for it, count in self.escapes.items()],
        }
        self.output.write_text(json.dumps(record))

    def relative(self, file: str) -> str:
        return str(Path(file).relative_to(self.package.parent))

    @functools.cache  # noqa: B019 (there is one recorder, and it lasts for the run)
    def failing_node(self, code: CodeType, offset: int) -> ast.AST | None:
        """The statement or expression that this instruction belongs to, if it is the package's."""
        if code.co_filename not in self.trees:
            return None
        line, end_line, column, end_column = list(code.co_positions())[offset // 2]
        nodes = [
            node
            for node in ast.walk(self.trees[code.co_filename])
            if isinstance(node, ast.stmt | ast.expr)
            and (node.lineno, node.col_offset) <= (line or 0, column or 0)
            and (node.end_lineno or 0, node.end_col_offset or 0) >= (end_line or 0, end_column or 0)
        ]
        return nodes[-1] if nodes else ast.Pass()


class Loader(importlib.machinery.SourceFileLoader):
    def __init__(self, recorder: Recorder, name: str, path: str) -> None:
        super().__init__(name, path)
        self.recorder = recorder

    def exec_module(self, module: ModuleType) -> None:
        source, functions = Path(self.path).read_bytes(), self.recorder.functions
        tree, self.recorder.trees[self.path] = ast.parse(source), ast.parse(source)
        for node in packages.definitions(tree):
            function = Function(self.path, node, vars(module))
            arguments = "".join(f"{parameter.arg}, " for parameter in function.parameters)
            watch = ast.parse(f"with __watch__({len(functions)}, ({arguments})): pass").body[0]
            assert isinstance(watch, ast.With)
            for part in ast.walk(watch):
                ast.copy_location(part, node)
            start = int(ast.get_docstring(node) is not None)
            watch.body = node.body[start:] or watch.body
            node.body[start:] = [watch]
            functions.append(function)
        vars(module)["__watch__"] = functools.partial(Call, self.recorder)
        exec(compile(tree, self.path, "exec", dont_inherit=True), vars(module))


@dataclasses.dataclass
class Function:
    file: str
    node: score.Definition
    namespace: dict[str, Any]
    was_entered: bool = False

    @functools.cached_property
    def parameters(self) -> list[ast.arg]:
        return [node for node in ast.iter_child_nodes(self.node.args) if isinstance(node, ast.arg)]

    @functools.cached_property
    def hints(self) -> list[tuple[int, Any]]:
        """Each annotated parameter's position, and its type."""
        signature, hints = self.node.args, []
        positional = reversed([*signature.posonlyargs, *signature.args])
        defaults: dict[ast.arg, ast.expr | None] = dict(zip(positional, reversed(signature.defaults), strict=False))
        defaults.update(zip(signature.kwonlyargs, signature.kw_defaults, strict=True))
        for position, parameter in enumerate(self.parameters):
            if parameter.annotation:
                form = {signature.vararg: "Sequence[{}]", signature.kwarg: "dict[str, {}]"}.get(parameter, "{}")
                hint = self.evaluate(parameter.annotation, form)
                default = defaults.get(parameter)
                if isinstance(default, ast.Constant) and not cpython.has_type(default.value, hint):
                    hint |= type(default.value)
                hints.append((position, hint))
        return hints

    def evaluate(self, annotation: ast.expr, form: str) -> Any:
        """What cannot be evaluated, such as a name imported under `TYPE_CHECKING`, admits anything."""
        text = str(annotation.value) if isinstance(annotation, ast.Constant) else ast.unparse(annotation)
        try:
            return eval(form.format(text), self.namespace | {"Sequence": Sequence})
        except Exception:
            return Any

    def announces(self, error: Exception) -> bool:
        sections = RAISES_SECTION.findall(ast.get_docstring(self.node) or "")
        words = re.findall(r"\w+", " ".join(part for section in sections for part in section))
        return any(kind.__name__ in words for kind in type(error).__mro__[:-1])


class Call:
    """Judges the arguments on the way in, since the function may change them."""

    def __init__(self, recorder: Recorder, number: int, arguments: tuple[object, ...]) -> None:
        self.recorder, self.function, self.arguments = recorder, recorder.functions[number], arguments
        self.function.was_entered = True
        self.is_typed = all(cpython.has_type(arguments[position], hint) for position, hint in self.function.hints)
        if recorder.breach is None and self.is_from_a_test(sys._getframe(2)):
            if not self.is_typed:
                recorder.breach = Excuse.ILL_TYPED_EARLIER
            elif score.is_private(self.function.node.name):
                recorder.breach = Excuse.PRIVATE
            elif any(map(self.is_foreign_subclass, arguments)):
                recorder.breach = Excuse.SUBCLASS

    def is_from_a_test(self, caller: FrameType) -> bool:
        return caller.f_code.co_filename not in self.recorder.trees and "tests" in caller.f_code.co_filename.split("/")

    def is_foreign_subclass(self, value: object) -> bool:
        kind = value if isinstance(value, type) else type(value)
        own, *bases = (self.recorder.owns(str(it.__module__)) for it in kind.__mro__)
        return not own and any(bases)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if not isinstance(error, Exception) or trace is None:
            return
        if dis.opname[trace.tb_frame.f_code.co_code[trace.tb_lasti]] == "YIELD_VALUE":
            return  # The caller threw it into this generator.
        recorder, nodes, origin = self.recorder, [], ""
        is_setter = any(ast.unparse(it).endswith(".setter") for it in self.function.node.decorator_list)
        name = trace.tb_frame.f_code.co_qualname + ".setter" * is_setter
        while trace:
            nodes.append(recorder.failing_node(trace.tb_frame.f_code, trace.tb_lasti))
            if nodes[-1]:
                origin = f"{recorder.relative(trace.tb_frame.f_code.co_filename)}:{trace.tb_lineno}"
            trace = trace.tb_next
        operations = tuple(ast.unparse(node) for node in nodes if isinstance(node, ast.expr))
        file, line = recorder.relative(self.function.file), self.function.node.lineno
        escape = Escape(file, line, name, type(error).__name__, origin, operations, self.excuse(error, nodes))
        recorder.escapes[escape] += 1
        recorder.examples.setdefault(escape, recorder.test)

    def excuse(self, error: Exception, nodes: list[ast.AST | None]) -> Excuse | None:
        """A bare `raise` adds nothing to the traceback, so what it sends on is judged by where it began."""
        if any(isinstance(node, ast.Raise) for node in nodes):
            return Excuse.RAISE
        if not self.is_typed:
            return Excuse.ILL_TYPED
        if nodes[-1] is None:
            return Excuse.OUTSIDE
        if isinstance(error, OverflowError | MemoryError | RecursionError) or "Exceeds the limit" in str(error):
            return Excuse.SIZE
        if isinstance(error, PROTOCOLS.get(self.function.node.name, ())):
            return Excuse.PROTOCOL
        return Excuse.DOCUMENTED if self.function.announces(error) else self.recorder.breach
