"""Runs the `silu` at $SILU with the Z3 at $SILU_Z3, each test in a folder of its own."""

import importlib
import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest

TESTS = Path(__file__).resolve().parent
SILU = Path(os.environ.get("SILU") or TESTS.parent / "target/debug/silu").absolute()
Z3 = os.path.abspath(shutil.which(os.environ.get("SILU_Z3") or "z3") or "z3")
HANG_SECONDS = 120
SANITIZED = "-O0 -fsanitize=address,undefined -fno-sanitize-recover=all"

collect_ignore = ["cases", "generated", "inputs", "oracle", "programs"]

SAFE = "def safe(n: int) -> int:\n    return 10 // n if n > 0 else 0\n"
UNSAFE = "def unsafe(n: int) -> int:\n    return 10 // (n - 3)\n"
# True, but only a solver can tell.
PROVABLE = "def provable(a: int, b: int) -> None:\n    if 3 * a + 5 * b == 7 and a > 0:\n        assert b < 1\n"
UNTYPED = "def untyped(source):\n    return source\n"
NOT_MODELLED = (
    "def guarded(n: int) -> int:\n    try:\n        n = 10 // n\n    except* Exception:\n        n = 0\n    return n\n"
)
ILL_FORMED = "def broken(:\n    pass\n"
# To prove this is to prove that the Collatz map has no cycle but the trivial one.
UNPROVABLE = """\
def collatz(start: int) -> None:
    require(start > 4)
    x = start
    while x != 1:
        x = x // 2 if x % 2 == 0 else 3 * x + 1
        assert x != start
"""

# Prints the class and the line of the error that a witness raises.
REPLAY = """\
import sys, traceback, cpython, pathlib
path, replay = sys.argv[1:]
try:
    exec(replay, cpython.load(pathlib.Path(path), "case" if replay else "__main__"))
except Exception as error:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == path]
    print("", type(error).__name__, frames[-1].lineno)
else:
    sys.exit("the witness does not fail")
"""


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        return json.loads(self.stdout)

    @property
    def functions(self) -> dict[str, Any]:
        return {function["name"]: function for function in self.json["functions"]}

    @property
    def verdicts(self) -> dict[str, str]:
        return {name: function["verdict"] for name, function in self.functions.items()}


class Silu:
    """The command, with a working folder and an environment that a test may change."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.binary = SILU
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(folder / ".home"),
            "SILU_Z3": Z3,
            "SILU_OFFLINE": "1",
        } | {name: value for name, value in os.environ.items() if name == "LLVM_PROFILE_FILE"}

    def write(self, name: str, *parts: str | bytes) -> Path:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"".join(part if isinstance(part, bytes) else part.encode() for part in parts))
        return path

    def script(self, name: str, source: str) -> Path:
        path = self.write(name, f"#!{sys.executable} -IS\n", textwrap.dedent(source))
        path.chmod(0o755)
        return path

    def start(self, *arguments: str, **streams: Any) -> subprocess.Popen[bytes]:
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE) | streams
        return subprocess.Popen([self.binary, *arguments], cwd=self.folder, env=self.env, **streams)

    def run(self, *arguments: str, stdin: str = "") -> Run:
        return finish(self.start(*arguments), stdin)

    def verify(self, *arguments: str) -> Run:
        return self.run("verify", "--format", "json", *arguments)

    def replay(self, abort: dict[str, Any]) -> tuple[str, int]:
        """The class and the line of the error that CPython raises for this witness."""
        path = self.folder / abort["file"]
        run = python("-c", REPLAY, path, abort["replay"], cwd=TESTS / "oracle", input=abort["stdin"])
        assert run.returncode == 0, f"{abort['replay']!r}: {run.stderr}"
        *_, error, line = run.stdout.split()
        return error, int(line)


def finish(process: subprocess.Popen[bytes], stdin: str = "") -> Run:
    with process:
        try:
            stdout, stderr = process.communicate(stdin.encode(), timeout=HANG_SECONDS)
        finally:
            process.kill()
    return Run(process.returncode, stdout.decode(), stderr.decode())


def python(*arguments: object, timeout: int = HANG_SECONDS, **options: Any) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=timeout, check=False, **options)


def pytest_sessionstart() -> None:
    if not SILU.is_file():
        raise pytest.UsageError(f"there is no {SILU}: run `cargo build`, or set SILU to the binary")
    if not os.path.isfile(Z3):
        raise pytest.UsageError("there is no Z3: set SILU_Z3 to the path of one")


@pytest.fixture
def silu(tmp_path: Path) -> Silu:
    return Silu(tmp_path)


@pytest.fixture
def api(silu: Silu, monkeypatch: pytest.MonkeyPatch) -> Any:
    """The `silu` Python package of the checkout, which runs the binary under test."""
    monkeypatch.syspath_prepend(TESTS.parent / "python")
    monkeypatch.chdir(silu.folder)
    monkeypatch.setenv("SILU", str(SILU))
    monkeypatch.setenv("SILU_Z3", Z3)
    return importlib.import_module("silu")
