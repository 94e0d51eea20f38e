"""Verifies one generated `.py` module, and holds each verdict against what CPython did."""

import ast
import json
from pathlib import Path
from typing import Any

import score
from check import Checker, Report
from scenarios import Outcome


class Verdicts:
    def __init__(self, runner: Checker, path: Path) -> None:
        self.runner, self.path = runner, path
        self.functions = dict(score.functions(ast.parse(path.read_text(encoding="utf-8"))))
        self.reports: dict[str, Report] = {}
        """One for each function, once `check` has had an answer."""

    def check(self, crashes: dict[str, Outcome]) -> list[str]:
        """What is false or missing in the report, given a crash for each function that was seen to have one."""
        flags = ["--format", "json", "--no-config", "--timeout", str(self.runner.timeout)]
        done = self.runner.run_silu(
            ["verify", "--no-cache", *flags, str(self.path)], len(self.functions) * self.runner.timeout * 3
        )
        if done.returncode not in (0, 1, 3) or not done.stdout:
            return [f"silu verify exits {done.returncode}: {(done.stderr or done.stdout).strip()[:600]}"]
        reports = {report["name"]: report for report in json.loads(done.stdout)["functions"]}
        missing: Report = {"verdict": "missing", "reason": None, "aborts": []}
        self.reports = {name: reports.get(name, missing) for name in self.functions}
        faults = []
        for name, report in self.reports.items():
            verdict, crash = report["verdict"], crashes.get(name)
            if verdict in ("missing", "skipped"):
                faults.append(f"{name} is {verdict}: {report['reason']}")
            elif verdict == "ok" and crash:
                faults.append(f"{name} is called ok, but raises {crash.error!r} on\n" + "\n".join(crash.statements))
            elif verdict == "abort" and not report["aborts"]:
                faults.append(f"{name} has an abort with no witness")
            for abort in report["aborts"]:
                if why := self.disproof(abort):
                    faults.append(f"the witness for {abort['kind']} in {name} {why}:\n{abort['replay']}")
        return faults

    def disproof(self, abort: dict[str, Any]) -> str | None:
        return score.disproof(self.path, abort) or self.forgery(abort)

    def forgery(self, abort: dict[str, Any]) -> str | None:
        """No object here can be part of a cycle, so a witness has no reason to assign but through a setter."""
        for node in ast.walk(ast.parse(abort["replay"])):
            if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
                if not any(name.endswith(f".{node.attr}.setter") for name in self.functions):
                    return f"assigns the field {node.attr}"
        return score.forgery(abort["replay"], may_set_globals=False)
