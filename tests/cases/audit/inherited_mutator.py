"""A method inherited from another file breaks a claim about a list."""
from __future__ import annotations
from inherited_mutator_helper import M
class A(M):
    # expect: abort index
    # witness: a = A(); a.z(); a.k()
    def k(self) -> int:
        return self.xs[0]
