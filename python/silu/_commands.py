"""Runs the `silu` executable. The code under analysis is never imported."""

import json
import os
import shutil
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, cast

from silu._reports import Report, SymbolicReport, decode


class SiluError(Exception):
    """Nothing could be done: an option is bad, there is no solver, or the one file is ill formed."""


def verify(
    *paths: str | os.PathLike[str],
    functions: Sequence[str] = (),
    unroll: int | None = None,
    timeout: float | None = None,
    check: Sequence[Literal["overflow", "raise"]] = (),
    assume_leading_asserts: bool = False,
    explain: bool = False,
    jobs: int | None = None,
    isolated: bool = False,
    no_cache: bool = False,
) -> Report:
    """Verifies each function in the files and folders. What is not given comes from `[tool.silu]`, or is the default.

    A bad file does not stop the others: it is listed in `Report.errors`. With `isolated`, each function is taken alone,
    on any state of its arguments' fields.
    """
    flags = _flags(func=functions, unroll=unroll, timeout=timeout, check=check, jobs=jobs, explain=explain)
    flags += _flags(assume_leading_asserts=assume_leading_asserts, isolated=isolated, no_cache=no_cache)
    status, report = _run("verify", *flags, "--", *(os.fspath(path) for path in paths))
    _raise_for([error for error in report["errors"] if not error["file"]])
    return cast(Report, decode(Report, report | {"exit_code": status}))


@dataclass
class SymbolicExecutor:
    """Explores functions path by path, and promises nothing beyond its bounds. No `functions` means all."""

    functions: Sequence[str] = ()
    unroll: int = 8
    max_paths: int = 256
    timeout: float = 10

    def execute_source(self, source: str) -> SymbolicReport:
        """The paths of each function in this text, which is read as a `.si` file."""
        return _explore(self, f"--source={source}")


def execute_symbolic_from_file_with_executor(
    file: str | os.PathLike[str], executor: SymbolicExecutor
) -> SymbolicReport:
    """The paths of each function in the file, as explored by this executor."""
    return _explore(executor, "--", os.fspath(file))


def _explore(executor: SymbolicExecutor, *subject: str) -> SymbolicReport:
    flags = _flags(
        func=executor.functions, unroll=executor.unroll, max_paths=executor.max_paths, timeout=executor.timeout
    )
    _, report = _run("symbolic", *flags, *subject)
    _raise_for(report.get("errors", []))
    return cast(SymbolicReport, decode(SymbolicReport, report))


def _flags(**options: Sequence[str] | float | None) -> list[str]:
    flags = []
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            flags.append(flag)
        elif value is not None and value is not False:
            flags += [f"{flag}={item}" for item in ([value] if isinstance(value, str | int | float) else value)]
    return flags


def _run(command: str, *arguments: str) -> tuple[int, dict[str, Any]]:
    words = [_executable(), command, "--format=json", *arguments]
    try:
        run = subprocess.run(words, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    except (OSError, ValueError) as error:
        raise SiluError(f"cannot run {words[0]}: {error}") from error
    try:
        return run.returncode, json.loads(run.stdout)
    except ValueError:
        raise SiluError(f"silu ended with status {run.returncode}: {run.stderr.decode(errors='replace')}") from None


def _raise_for(errors: list[dict[str, Any]]) -> None:
    def describe(error: dict[str, Any]) -> str:
        place = f"{error['file']}:{error['line']}" if error["line"] else error["file"]
        return f"{place}: {error['message']}".removeprefix(": ")

    if errors:
        raise SiluError("\n".join(map(describe, errors)))


def _executable() -> str:
    """`$SILU`, or the one from this package's wheel, whose environment need not be active."""
    # Imported late, since it is slow and programs that only state contracts do not need it.
    from importlib import metadata

    files = (file for wheel in metadata.distributions(name="silu") for file in wheel.files or ())
    installed = (str(file.locate()) for file in files if file.name == "silu")
    found = os.environ.get("SILU") or next(filter(os.path.isfile, installed), None) or shutil.which("silu")
    if not found:
        raise SiluError("the silu executable is not installed; put it on PATH, or set SILU to its path")
    return found
