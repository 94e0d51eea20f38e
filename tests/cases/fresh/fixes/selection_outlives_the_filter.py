"""A contact picker narrows its list as the user types."""
from __future__ import annotations

from typing import Iterable


class Picker:
    def __init__(self, contacts: Iterable[str]) -> None:
        self._contacts = list(contacts)
        self._query = ""
        self._highlight = 0

    @property
    def visible(self) -> list[str]:
        return [name for name in self._contacts if name.startswith(self._query)]

    def press(self, key: str) -> None:
        if key == "down":
            if self._highlight + 1 < len(self.visible):
                self._highlight += 1
        elif key == "up":
            self._highlight = max(self._highlight - 1, 0)
        else:
            self._query += key

    # expect: abort index
    # witness: picker = Picker(["al", "bo"]); picker.press("down"); picker.press("a"); picker.accept()
    def accept(self) -> str | None:
        shown = self.visible
        if not shown:
            return self._query or None
        return shown[self._highlight]

    # expect: ok
    def accept_fixed(self) -> str | None:
        shown = self.visible
        if not shown:
            return self._query or None
        return shown[min(self._highlight, len(shown) - 1)]
