"""A helper of setattr_helper.py."""
from __future__ import annotations
def upd(a: object, d: dict[str,int]) -> None:
    for k, v in d.items():
        setattr(a, k, v)
