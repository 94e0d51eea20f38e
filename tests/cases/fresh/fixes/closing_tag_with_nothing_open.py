"""Turns forum markup such as [b]this[/b] into styled runs."""
import re
from typing import Iterator, List, NamedTuple, Tuple

_TAG = re.compile(r"(\[/?[a-z]+\])")


class Run(NamedTuple):
    text: str
    styles: Tuple[str, ...]


def _pieces(post: str) -> Iterator[str]:
    for piece in _TAG.split(post):
        if piece:
            yield piece


# expect: abort index
# witness: runs("hi[/b]")
def runs(post: str) -> List[Run]:
    opened: List[str] = []
    result = []
    for piece in _pieces(post):
        if piece.startswith("[/"):
            opened.pop()
        elif piece.startswith("[") and piece.endswith("]"):
            opened.append(piece[1:-1])
        else:
            result.append(Run(piece, tuple(opened)))
    return result


# expect: ok
def runs_fixed(post: str) -> List[Run]:
    opened: List[str] = []
    result = []
    for piece in _pieces(post):
        if piece.startswith("[/"):
            if opened:
                opened.pop()
        elif piece.startswith("[") and piece.endswith("]"):
            opened.append(piece[1:-1])
        else:
            result.append(Run(piece, tuple(opened)))
    return result
