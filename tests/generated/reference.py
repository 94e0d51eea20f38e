"""Runs generated functions under CPython on sampled arguments."""

import functools
import traceback
from dataclasses import dataclass
from pathlib import Path
from random import Random
from types import CodeType
from typing import Any

import cpython
import inputs
from inputs import Arguments, Parameters
from programs import Program


@dataclass(frozen=True)
class Run:
    """One call, and what CPython made of it."""

    program: Program
    function: str
    parameters: Parameters
    arguments: Arguments
    printed: str = ""
    error: str = ""
    """The class of the exception, if there was one."""
    breaks_promise: bool = False
    """Whether `ok` rules this failure out. It does not cover overflow, or an unmet precondition of the function."""

    def statements(self) -> str:
        """Source that makes the call, then prints its result and the state of its arguments."""
        lines = [f"{name}: {self.parameters[name]} = {value}" for name, value in self.arguments.items()]
        shown = [f"sorted({name})" if kind == inputs.SET else name for name, kind in self.parameters.items()]
        lines.append(f"result = {self.function}({', '.join(self.arguments)})")
        return "\n".join([*lines, f"print((result, {', '.join(shown)}))"])


class Reference:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.module = cpython.load(path)

    def sample(self, random: Random, program: Program, function: str, count: int) -> list[Run]:
        # The oracle wraps every `|` in its overflow check, those of annotations too.
        annotations = self.module[function].__annotations__.items()
        parameters = {name: kind.removeprefix("_fit_").strip("()") for name, kind in annotations if name != "return"}
        opening = program.opening if function == program.name else {}
        runs = []
        for turn in range(count):
            arguments = inputs.sample_arguments(random, parameters)
            if turn % 8 != 1:  # The rest try the gate shut.
                arguments |= opening
            runs.append(self.run(program, function, parameters, arguments))
            if len(opening) == len(parameters) and turn == 1:  # Only one input passes the gate.
                break
        return runs

    def run(self, program: Program, function: str, parameters: Parameters, arguments: Arguments) -> Run:
        call = functools.partial(Run, program, function, parameters, arguments)
        values: dict[str, Any] = {}
        for name, source in arguments.items():
            values[name] = eval(compiled(source), self.module, values)
        try:
            result = self.module[function](**values)
        except Exception as error:  # noqa: BLE001
            frames = traceback.walk_tb(error.__traceback__)
            depth = sum(frame.f_code.co_filename == str(self.path) for frame, _ in frames)
            excused = isinstance(error, OverflowError) or (error.args == ("precondition",) and depth == 1)
            return call(error=type(error).__name__, breaks_promise=not excused)
        # Sets iterate in a different order in Silu.
        state = [sorted(value) if isinstance(value, set) else value for value in values.values()]
        return call(printed=repr((result, *state)))


@functools.lru_cache(maxsize=20_000)
def compiled(expression: str) -> CodeType:
    return compile(expression, "<argument>", "eval")
