"""A module's global is rebound through a local alias of the module."""
from __future__ import annotations
import module_alias_helper as o
# expect: abort division-by-zero
# witness: setup(); f()
def f() -> int:
    return 1 // o.N
def setup() -> None:
    k = o
    k.N = 0
def g() -> int:
    return o.XS[0]
def s2() -> None:
    for k in (o,):
        k.XS.clear()
