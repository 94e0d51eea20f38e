"""Contracts that work under CPython, and the prover's commands as functions."""

from silu._commands import SiluError, SymbolicExecutor, execute_symbolic_from_file_with_executor, verify
from silu._contracts import ensure, require
from silu._reports import (
    Abort,
    Check,
    DeadBranch,
    Diagnostic,
    Explanation,
    FunctionPaths,
    FunctionReport,
    Report,
    SymbolicPath,
    SymbolicReport,
)

__all__ = [
    "Abort",
    "Check",
    "DeadBranch",
    "Diagnostic",
    "Explanation",
    "FunctionPaths",
    "FunctionReport",
    "Report",
    "SiluError",
    "SymbolicExecutor",
    "SymbolicPath",
    "SymbolicReport",
    "ensure",
    "execute_symbolic_from_file_with_executor",
    "require",
    "verify",
]
