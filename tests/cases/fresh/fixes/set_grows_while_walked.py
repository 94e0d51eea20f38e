"""Works out every role that a user holds, the implied ones too."""
from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable


class Roles:
    def __init__(self, everyone: str | None = None) -> None:
        self.everyone = everyone
        self._implies: defaultdict[str, set[str]] = defaultdict(set)

    def imply(self, role: str, *others: str) -> None:
        self._implies[role].update(others)

    def _start(self, granted: Iterable[str]) -> set[str]:
        held = {role for role in granted if not role.startswith("!")}
        if self.everyone is not None:
            held.add(self.everyone)
        return held

    # expect: abort iteration
    # witness: roles = Roles(); roles.imply("admin", "editor"); roles.effective(["admin"])
    def effective(self, granted: Iterable[str]) -> list[str]:
        held = self._start(granted)
        for role in held:
            held |= self._implies[role]
        return sorted(held)

    # expect: ok
    def effective_fixed(self, granted: Iterable[str]) -> list[str]:
        held = self._start(granted)
        pending = list(held)
        while pending:
            for role in self._implies[pending.pop()] - held:
                held.add(role)
                pending.append(role)
        return sorted(held)
