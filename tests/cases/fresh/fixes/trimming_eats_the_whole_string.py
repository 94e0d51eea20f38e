"""Makes the short name of a photo album from its title."""
import unicodedata
from typing import AbstractSet


def _plain(title: str) -> str:
    letters = unicodedata.normalize("NFKD", title)
    return "".join(char if char.isalnum() else "-" for char in letters.lower())


# expect: abort string-index
# witness: short_name("?!")
def short_name(title: str, taken: AbstractSet[str] = frozenset(), limit: int = 24) -> str:
    name = _plain(title)[:limit]
    if not name:
        return "album"
    while name[-1] == "-":
        name = name[:-1]
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name}-{copy}"
    return candidate


# expect: ok
def short_name_fixed(title: str, taken: AbstractSet[str] = frozenset(), limit: int = 24) -> str:
    name = _plain(title)[:limit]
    while name and name[-1] == "-":
        name = name[:-1]
    if not name:
        return "album"
    candidate, copy = name, 1
    while candidate in taken:
        copy += 1
        candidate = f"{name}-{copy}"
    return candidate
