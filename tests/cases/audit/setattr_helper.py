"""A helper in another file sets fields under computed names."""
from __future__ import annotations
from setattr_helper_helper import upd
class A:
    def __init__(self) -> None:
        self.n = 1
    # expect: abort division-by-zero
    # witness: a = A(); a.conf({"n": 0}); a.k()
    def k(self) -> int:
        return 1 // self.n
    def conf(self, d: dict[str,int]) -> None:
        upd(self, d)
def f() -> int:
    a = A()
    upd(a, {"n": 0})
    return 1 // a.n
