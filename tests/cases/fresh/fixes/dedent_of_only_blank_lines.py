"""Strips the common margin from a quoted block in a mail."""
from typing import List, Optional


def _margin(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


# expect: abort value
# witness: unindent("Hello\n\n")
def unindent(block: Optional[str], tab_size: int = 4) -> List[str]:
    if not block:
        return []
    lines = block.replace("\t", " " * tab_size).splitlines()
    if len(lines) < 2:
        return lines
    head, *body = lines
    margin = min(_margin(line) for line in body if line.strip())
    return [head.strip()] + [line[margin:].rstrip() for line in body]


# expect: ok
def unindent_fixed(block: Optional[str], tab_size: int = 4) -> List[str]:
    if not block:
        return []
    lines = block.replace("\t", " " * tab_size).splitlines()
    if len(lines) < 2:
        return lines
    head, *body = lines
    margin = min((_margin(line) for line in body if line.strip()), default=0)
    return [head.strip()] + [line[margin:].rstrip() for line in body]
