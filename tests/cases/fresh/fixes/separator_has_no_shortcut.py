"""Collects the keyboard shortcuts of a menu and its submenus."""
from __future__ import annotations

from dataclasses import dataclass, field
from typing import Union


@dataclass
class Command:
    title: str
    shortcut: str | None = None


@dataclass
class Divider:
    thick: bool = False


@dataclass
class Menu:
    title: str
    entries: list[Entry] = field(default_factory=list)


Entry = Union[Command, Divider, Menu]


# expect: abort attribute
# witness: shortcuts(Menu("File", [Divider()]))
def shortcuts(menu: Menu) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in menu.entries:
        if isinstance(entry, Menu):
            found.update(shortcuts(entry))
        elif entry.shortcut:
            found[entry.shortcut.lower()] = f"{menu.title} > {entry.title}"
    return found


# expect: ok
def shortcuts_fixed(menu: Menu) -> dict[str, str]:
    found: dict[str, str] = {}
    for entry in menu.entries:
        if isinstance(entry, Menu):
            found.update(shortcuts_fixed(entry))
        elif isinstance(entry, Command) and entry.shortcut:
            found[entry.shortcut.lower()] = f"{menu.title} > {entry.title}"
    return found
