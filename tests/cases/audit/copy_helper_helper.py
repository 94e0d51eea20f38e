"""A helper of copy_helper.py."""
from __future__ import annotations
import copy
from typing import TypeVar
T = TypeVar("T")
def snap(a: T) -> T:
    return copy.copy(a)
