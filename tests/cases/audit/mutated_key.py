"""A key whose hash has changed is no longer found."""
from dataclasses import dataclass

@dataclass(unsafe_hash=True)
class P:
    x: int

# expect: abort key
# witness: lookup()
def lookup() -> int:
    p = P(1)
    d = {p: 1}
    p.x = 2
    return d[p]

# expect: ok
def lost() -> None:
    p = P(1)
    s = {p}
    p.x = 2
    assert p not in s
