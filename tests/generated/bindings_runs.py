"""Runs a generated project under CPython, in this process: looks for crashes, and replays witnesses."""

import ast
import builtins
import importlib
import importlib.abc
import importlib.machinery
import inspect
import itertools
import math
import re
import sys
import traceback
import types
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

import score
from bindings_projects import Project

ARGUMENTS = {"n": ["0", "1"], "flag": ["False", "True"], "x": ["0.5"]}
"""By the parameter's name. A function that needs any other argument is only called by the project."""
WALKS = 3

Place = tuple[str, int]
"""A file and the line of a `def` in it. Line 0 stands for its top-level code."""


@dataclass(frozen=True)
class Step:
    """A line that a user of the project could run."""

    code: str
    module: str
    name: str = ""
    """The function that it calls, unless it only imports."""


@dataclass
class Crash:
    error: Exception
    steps: list[Step]

    def __str__(self) -> str:
        return f"raises {self.error!r} on\n" + "\n".join(step.code for step in self.steps)


def definitions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, score.Definition]]:
    """Every `def` at module or class level, in blocks too."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, score.Definition):
            yield prefix + child.name, child
        elif not isinstance(child, ast.expr):
            yield from definitions(child, f"{prefix}{child.name}." if isinstance(child, ast.ClassDef) else prefix)


def copy_of(module: types.ModuleType) -> types.ModuleType:
    copy = types.ModuleType(module.__name__)
    vars(copy).update(vars(module))
    return copy


def finish(result: object) -> None:
    if isinstance(result, types.GeneratorType):
        list(result)


class Runs(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Imports the project afresh for each run, with its own copies of `builtins` and `math`, which it may patch."""

    def __init__(self, project: Project, folder: Path) -> None:
        self.project = project
        self.paths = {
            name.removesuffix("/__init__").replace("/", "."): str(folder / f"{name}.py") for name in project.files
        }
        self.sources = dict(zip(self.paths.values(), project.files.values(), strict=True))
        trees = {path: ast.parse(source) for path, source in self.sources.items()}
        self.code = {path: compile(tree, path, "exec", dont_inherit=True) for path, tree in trees.items()}
        self.functions = {
            (path, node.lineno): (name, node) for path in trees for name, node in definitions(trees[path])
        }
        self.starts = {
            (path, min(part.lineno for part in [node, *node.decorator_list])): (path, line)
            for (path, line), (_, node) in self.functions.items()
        }
        self.copies: dict[str, types.ModuleType] = {}
        self.crashes: dict[Place, Crash] = {}
        self.unimportable: set[str] = set()

    def __enter__(self) -> "Runs":
        self.outer = sys.meta_path[:], sys.modules["__main__"]
        sys.meta_path.insert(0, self)
        return self

    def __exit__(self, *_: object) -> None:
        self.reset()
        sys.meta_path[:], sys.modules["__main__"] = self.outer

    def find_spec(self, name: str, path: object, target: object = None) -> importlib.machinery.ModuleSpec | None:
        if name.startswith("missing"):
            raise ModuleNotFoundError(name)  # Saves a search of the disk.
        if name not in self.paths:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=self.paths[name].endswith("__init__.py"))

    def exec_module(self, module: types.ModuleType) -> None:
        vars(module)["__builtins__"] = vars(self.copies["builtins"])
        exec(self.code[self.paths[module.__name__]], vars(module))

    def importer(self, name: str, *rest: Any) -> types.ModuleType:
        return self.copies.get(name) or __import__(name, *rest)

    def as_main(self, name: str) -> types.ModuleType:
        """As `python -m` runs it. A package's own file runs only by being imported."""
        if self.paths[name].endswith("__init__.py"):
            return importlib.import_module(name)
        if package := name.rpartition(".")[0]:
            importlib.import_module(package)
        module = sys.modules["__main__"] = types.ModuleType("__main__")
        vars(module).update(__package__=package, __builtins__=vars(self.copies["builtins"]))
        exec(self.code[self.paths[name]], vars(module))
        return module

    def reset(self) -> dict[str, Any]:
        """Forgets the project's modules, and gives a namespace for steps."""
        for name in self.paths:
            sys.modules.pop(name, None)
        self.copies = {"builtins": copy_of(builtins), "math": copy_of(math)}
        self.copies["builtins"].__import__ = self.importer
        return {"load": importlib.import_module, "as_main": self.as_main, "finish": finish, "given": self.project.given}

    def opening(self, module: str, how: str = "load") -> Step:
        return Step(f"{module.replace('.', '_')} = {how}({module!r})", module)

    def attempt(self, steps: list[Step]) -> dict[str, Any] | None:
        """Runs the steps from a fresh start, and notes each crash. Gives the namespace, unless an import failed."""
        namespace = self.reset()
        for count, step in enumerate(steps, 1):
            try:
                exec(step.code, namespace)
            except Exception as error:
                for place in self.culprits(error, steps[:count]):
                    if place not in self.crashes or count < len(self.crashes[place].steps):
                        self.crashes[place] = Crash(error, steps[:count])
                if not step.name:
                    return None
        return namespace

    def frames(self, error: BaseException) -> list[tuple[types.CodeType, int]]:
        if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
            error = error.__cause__
        frames, trace = [], error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename in self.sources:
                frames.append((trace.tb_frame.f_code, trace.tb_lineno))
            trace = trace.tb_next
        return frames

    def culprits(self, error: Exception, steps: list[Step]) -> list[Place]:
        """What may not be `ok`, given that the last step failed so."""
        frames, step = self.frames(error), steps[-1]
        if not frames or isinstance(error, RecursionError | ImportError | ExceptionGroup):
            return []
        last, line = frames[-1]
        text = self.sources[last.co_filename].split("\n")[line - 1].strip()
        if text.startswith("raise ") or self.is_from_outside(error, last.co_filename):
            return []
        first, path = frames[0][0], self.paths[step.module]
        if not step.name:
            return [(path, 0)] if len(steps) == 1 and "as_main" in step.code and first.co_filename == path else []
        if any(code.co_name == "<module>" for code, _ in frames):
            return []  # The function imports a file that fails, which counts for that file's top-level code.
        entered = self.starts.get((first.co_filename, first.co_firstlineno)) if first.co_name != "<lambda>" else None
        if entered and self.functions[entered][0].rpartition(".")[2] in (step.name.rpartition(".")[2], "__init__"):
            return [entered]
        # The name means something else than its `def` as soon as the file is imported, so its verdict would mislead.
        namesakes = [place for place, (name, _) in self.functions.items() if (place[0], name) == (path, step.name)]
        return namesakes[-1:] if len(steps) == 2 and "as_main" not in steps[0].code else []

    def is_from_outside(self, error: Exception, path: str) -> bool:
        """Whether it came out of an outside call, which may raise anything. An attribute of `Any` counts as one."""
        files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
        inner = itertools.dropwhile(lambda file: file not in self.sources, files)
        if any(file not in self.sources and not file.startswith("<") and file != __file__ for file in inner):
            return True
        if not isinstance(error, AttributeError) or not isinstance(error.obj, types.ModuleType):
            return False
        is_known = error.obj.__name__ in [*self.paths, *self.copies, "__main__"]
        return not is_known or "= importlib.import_module(" in self.sources[path]

    def calls(self, module: str, loaded: types.ModuleType) -> list[Step]:
        """Calls of what is public in the module."""
        path, variable = self.paths[module], module.replace(".", "_")
        own = {name for (file, _), (name, _) in self.functions.items() if file == path}
        words = {name.rpartition(".")[2] for name, _ in self.functions.values()}
        steps = []
        for name, value in list(vars(loaded).items()):
            if name.startswith("_"):
                continue
            if isinstance(value, type) and value.__module__ in (module, "__main__"):
                for arguments in self.arguments(value, variable):
                    made = f"{variable}.{name}({arguments})"
                    steps.append(Step(made, module, f"{name}.__init__"))
                    for word in sorted(word for word in words if word[0] != "_"):
                        if inspect.isroutine(method := getattr(value, word, None)):
                            # One object lasts for the whole run, so that its methods see what the others did.
                            receiver = f"globals().setdefault({made!r}, {made})"
                            steps += [
                                Step(f"finish({receiver}.{word}({rest}))", module, f"{name}.{word}")
                                for rest in self.arguments(method, variable)
                            ]
            elif name in own and callable(value):
                steps += [
                    Step(f"finish({variable}.{name}({it}))", module, name) for it in self.arguments(value, variable)
                ]
        return steps

    def arguments(self, function: Any, variable: str) -> list[str]:
        function = inspect.unwrap(function.__init__ if isinstance(function, type) else function)
        if not (code := getattr(function, "__code__", None)):
            return [""]
        names = code.co_varnames[: code.co_argcount]
        required = len(names) - len(function.__defaults__ or ())
        known = ARGUMENTS | {"given": [f"eval(given, vars({variable}))", f"{variable}.LIMIT{self.project.number}"]}
        choices = [
            [f"{name}={value}" for value in known.get(name, [])] + [""] * (position >= required)
            for position, name in enumerate(names)
            if name not in ("self", "cls")
        ]
        return [", ".join(filter(None, chosen)) for chosen in itertools.product(*choices)]

    def explore(self, random: Random) -> None:
        """Calls each function alone, after each other one, and along some random walks."""
        openings, calls = [], []
        for module, path in self.paths.items():
            opening = self.opening(module)
            if not path.endswith("__init__.py"):
                script = self.opening(module, "as_main")
                if (namespace := self.attempt([script])) and "__main__" in self.sources[path]:
                    self.attempt([script, *self.calls(module, namespace[module.replace(".", "_")])])
            if self.attempt([opening]) is None:
                self.unimportable.add(path)
                continue
            own = self.calls(module, sys.modules[module])
            # A caller that has a constant changed is to blame for what fails afterwards, so that call comes last.
            lasting = [step for step in own if f".LIMIT{self.project.number}" not in step.code]
            for step in own:
                self.attempt([opening, step, *lasting * (step in lasting)])
            openings.append(opening)
            calls += lasting
        for _ in range(WALKS if len(openings) > 1 else 1):
            self.attempt(random.sample(openings, len(openings)) + random.sample(calls * 2, 2 * len(calls)))

    def disproof(self, path: str, abort: dict[str, Any], is_top_level: bool) -> str | None:
        """Why CPython does not confirm this abort, or None when it does."""
        module = next(name for name in self.paths if self.paths[name] == path)
        if why := score.forgery(abort["replay"], may_set_globals=False):
            return why
        # A witness may say that a name is unset, but may not make it so.
        replay, deletions = re.subn(r"^globals\(\)\.pop\(.*\n", "", abort["replay"], flags=re.MULTILINE)
        if deletions:
            why = self.disproof(path, abort | {"replay": replay}, is_top_level)
            return why and f"deletes a global, and otherwise {why}"
        self.reset()
        try:
            if is_top_level:
                self.as_main(module)
            else:
                score.replay(abort["replay"], vars(importlib.import_module(module)))
        except score.BadWitness as fault:
            return str(fault)
        except Exception as error:
            frames = self.frames(error)
            if not is_top_level and any(code.co_name == "<module>" for code, _ in frames):
                return None  # It needs a file that nobody can import.
            if "exception" in abort:
                is_expected = type(error).__name__ == abort["exception"]
            else:  # The first release does not name the class.
                is_expected = isinstance(error, score.RAISES[abort["kind"]])
            if not frames or not is_expected:
                return f"raises {error!r}, not {abort.get('exception', abort['kind'])}"
            code, line = frames[-1]
            if (code.co_filename, line) != (abort["file"], abort["line"]):
                return f"fails at {Path(code.co_filename).name}:{line}, not {Path(abort['file']).name}:{abort['line']}"
            return None
        return "does not fail"
