#!/usr/bin/env python3
"""Times `silu verify` beside mypy on real packages, both with their default settings. Linux only.

    beside_mypy.py PINS FOLDER [--edits 9] [--only NAME]

For each package it times a cold run, a run with nothing changed, runs after a statement was added to a random function,
and how soon `silu server` reports a bug that is typed into a small function. With `--edits 0` it times only the first
two. Memory is the largest sum of the resident sizes of silu and its solvers.
"""

import argparse
import ast
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from packages import definitions, install
from scaling import resident_bytes

SAMPLE_SECONDS = 0.1
SMALL_LINES = 10
PATIENCE_SECONDS = 30


def timed(command: list[str], folder: Path) -> tuple[float, int, str]:
    """Seconds, peak bytes and standard output."""
    start, sizes, has_ended = time.perf_counter(), [0], threading.Event()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:

        def sample() -> None:
            while not has_ended.wait(SAMPLE_SECONDS):
                sizes.append(resident_bytes(process.pid))

        threading.Thread(target=sample).start()
        output = process.communicate()[0]
        has_ended.set()
    return time.perf_counter() - start, max(sizes), output


def with_statement(text: str, function: ast.FunctionDef | ast.AsyncFunctionDef, statement: str) -> tuple[str, int]:
    """The text with the statement after the function's docstring, and its line, counted from 0."""
    first = function.body[-1 if len(function.body) == 1 else int(ast.get_docstring(function) is not None)]
    line = min(node.lineno for node in [first, *getattr(first, "decorator_list", [])]) - 1
    lines = text.split("\n")
    return "\n".join([*lines[:line], " " * first.col_offset + statement, *lines[line:]]), line


def functions_in(package: Path) -> list[tuple[Path, ast.FunctionDef | ast.AsyncFunctionDef]]:
    """Those whose bodies start on a line of their own."""
    found = [(path, it) for path in sorted(package.rglob("*.py")) for it in definitions(ast.parse(path.read_bytes()))]
    return [(path, it) for path, it in found if it.body[0].col_offset == it.col_offset + 4]


class Server:
    def __init__(self, silu: str) -> None:
        self.process = subprocess.Popen([silu, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.watchdog = threading.Timer(PATIENCE_SECONDS, self.process.kill)
        self.watchdog.start()
        self.send("initialize", {"capabilities": {}}, id=1)
        self.receive()
        self.send("initialized", {})

    def send(self, method: str, params: object, **more: object) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def receive(self) -> Any:
        assert self.process.stdout
        if not (heading := self.process.stdout.readline()):
            sys.exit(f"the server did not report the bug within {PATIENCE_SECONDS} s")
        return json.loads(self.process.stdout.read(int(heading.split()[1]) + 2))

    def seconds_to_report(self, path: Path, function: ast.FunctionDef | ast.AsyncFunctionDef) -> float:
        text, uri = path.read_text(encoding="utf-8"), path.as_uri()
        self.send("textDocument/didOpen", {"textDocument": {"uri": uri, "version": 1, "text": text}})
        self.receive()
        (edited, line), start = with_statement(text, function, "1 // 0"), time.perf_counter()
        change = {"textDocument": {"uri": uri, "version": 2}, "contentChanges": [{"text": edited}]}
        self.send("textDocument/didChange", change)
        while True:
            news = self.receive()["params"]
            # Without a witness, the diagnostic stands at the function's name.
            lines = {it["range"]["start"]["line"] for it in news["diagnostics"]}
            if news.get("version") == 2 and lines & {function.lineno - 1, line}:
                return time.perf_counter() - start

    def close(self) -> None:
        self.watchdog.cancel()
        self.process.communicate()


def server_seconds(silu: str, package: Path, proved: set[tuple[Path, int]], chance: random.Random) -> float:
    def is_small(it: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
        # A private function that nothing calls cannot fail.
        is_public = it.col_offset == 0 and not it.name.startswith("_") and not it.decorator_list
        return is_public and (it.end_lineno or 0) - it.body[-1].lineno < SMALL_LINES > len(it.body)

    plain = [(path, it) for path, it in functions_in(package) if is_small(it) and (path, it.lineno) in proved]
    times = []
    for path, function in chance.sample(plain, min(3, len(plain))):
        server = Server(silu)
        times.append(server.seconds_to_report(path, function))
        server.close()
    return statistics.median(times)


def measure(silu: str, original: Path, edits: int) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        folder, chance = Path(scratch), random.Random(1)
        package = shutil.copytree(original, folder / original.name)
        os.environ["SILU_CACHE"] = str(folder / "cache")
        verify = [silu, "verify", "--format", "json", str(package)]
        # A package may have the name of a module that mypy imports itself.
        mypy = [sys.executable, "-P", "-m", "mypy", package.name]
        mypy_cold, mypy_warm = timed(mypy, folder)[0], timed(mypy, folder)[0]
        cold, peak, output = timed(verify, folder)
        reports = json.loads(output)["functions"]
        row = (
            f"{package.name}: {len(reports)} functions; mypy {mypy_cold:.2f} s cold, {mypy_warm:.2f} s warm; "
            f"cold {cold:.1f} s (x{cold / mypy_cold:.1f}, {1000 * cold / len(reports):.0f} ms each, {peak >> 20} MB); "
            f"unchanged {timed(verify, folder)[0]:.2f} s"
        )
        if not edits:
            return row
        proved = {(Path(it["file"]), it["line"]) for it in reports if it["verdict"] == "ok"}
        in_editor, times = server_seconds(silu, package, proved, chance), []
        timed(verify, folder)
        for _ in range(edits):
            path, function = chance.choice(functions_in(package))
            path.write_text(with_statement(path.read_text(encoding="utf-8"), function, "edited = 1")[0], "utf-8")
            times.append(timed(verify, folder)[0])
        median, within = statistics.median(times), sum(it <= mypy_cold for it in times)
        return (
            f"{row}; edited {median:.2f} s in the median (x{median / mypy_cold:.2f}), {max(times):.1f} s at worst, "
            f"{within} of {edits} within mypy's cold run; server {in_editor:.2f} s"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("pins", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--silu", default="target/release/silu", type=os.path.abspath)
    parser.add_argument("--edits", type=int, default=9)
    parser.add_argument("--only", action="append", metavar="NAME", help="this package (repeatable)")
    args = parser.parse_args()
    for package in install(args.pins, args.folder):
        if not args.only or package.name in args.only:
            print(measure(args.silu, package, args.edits), flush=True)


if __name__ == "__main__":
    main()
