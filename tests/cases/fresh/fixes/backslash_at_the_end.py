"""Translates a file-name pattern with wildcards into a regular expression."""
import re
from functools import lru_cache

_WILD = {"*": "[^/]*", "?": "[^/]"}


# expect: abort string-index
# witness: translate("logs\\")
@lru_cache(maxsize=None)
def translate(pattern: str, anchored: bool = True) -> str:
    out = ["^"] if anchored else []
    at, end = 0, len(pattern)
    while at < end:
        char = pattern[at]
        at += 1
        if char == "\\":
            out.append(re.escape(pattern[at]))
            at += 1
        elif char in _WILD:
            out.append(_WILD[char])
        else:
            out.append(re.escape(char))
    return "".join(out) + "$"


# expect: ok
@lru_cache(maxsize=None)
def translate_fixed(pattern: str, anchored: bool = True) -> str:
    out = ["^"] if anchored else []
    at, end = 0, len(pattern)
    while at < end:
        char = pattern[at]
        at += 1
        if char == "\\" and at < end:
            out.append(re.escape(pattern[at]))
            at += 1
        elif char in _WILD:
            out.append(_WILD[char])
        else:
            out.append(re.escape(char))
    return "".join(out) + "$"
