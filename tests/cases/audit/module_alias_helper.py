"""A helper of module_alias.py."""
from __future__ import annotations
N = 1
XS = [1]
