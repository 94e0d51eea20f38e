"""Calls a function of `flow_modules.py` as its user would, on every combination of small arguments."""

import ast
import itertools
from typing import Any

import scenarios
import score
from scenarios import Outcome

INTS = ["0", "1", "2", "3", "-1", "-2", "4", "9", "-9"]
ARGUMENTS = {
    "a": INTS,
    "b": INTS,
    "n": INTS,
    "xs": ["[]", "[0]", "[1]", "[2, 0]", "[1, 1]", "[0, 2, 1]", "[-1, 3, 5]", "[3, 1, 2, 0]"],
    "log": ["Log()"],
    "step": ["lambda *_: 0", "lambda *_: 1"],
}
"""The values of each parameter, by its name."""
EXITS = ["None, None, None", "KeyError, KeyError(), None", "Minor, Minor(1), None", "Major, Major(2), None"]


def outcomes(name: str, functions: dict[str, score.Definition], namespace: dict[str, Any]) -> list[Outcome]:
    return [scenarios.run([statement], namespace) for statement in statements(name, functions)]


def statements(name: str, functions: dict[str, score.Definition]) -> list[str]:
    node, (owner, _, method) = functions[name], name.rpartition(".")
    callees = [owner or name]
    if owner and method != "__init__":
        callees = [f"{owner}({values}).{method}" for values in arguments(functions[f"{owner}.__init__"])]
    return [use(node).format(f"{callee}({values})") for callee in callees for values in arguments(node)]


def arguments(node: score.Definition) -> list[str]:
    if node.name in ("__exit__", "__aexit__"):
        return EXITS
    choices = [ARGUMENTS[parameter.arg] for parameter in node.args.args if parameter.arg != "self"]
    return [", ".join(values) for values in itertools.product(*choices)]


def use(node: score.Definition) -> str:
    if isinstance(node, ast.AsyncFunctionDef):
        return "asyncio.run({})"
    if "contextmanager" in map(ast.unparse, node.decorator_list):
        return "with {}: pass"
    return "list({})" if node.returns and ast.unparse(node.returns).startswith(("Iterator", "Generator")) else "{}"


def is_crash(name: str, error: Exception | None, source: str, filename: str) -> bool:
    """Whether `ok` rules out that this function ends so.

    Sending an exception on adds to the outer end of its traceback, so the innermost frame is still where it began.
    """
    if error is None:
        return False
    if isinstance(error, StopIteration):
        return not name.endswith(".__next__")  # The protocol excuses that method alone.
    frames = [frame for frame in score.frames_of(error) if frame.filename == filename]
    assert frames, f"the call of {name} is at fault, and not its module: {error!r}"
    line = source.split("\n")[(frames[-1].lineno or 0) - 1].strip()
    return not line.startswith("raise ") or line == "raise StopIteration"
