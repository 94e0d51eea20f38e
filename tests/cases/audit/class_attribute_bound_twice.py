"""A class's body binds an attribute again, in a way that is not modelled."""
import os

class Limits:
    SIZES = (1, 2)
    SIZES = (1,) if os.name == "posix" else SIZES

    # expect: abort index
    # witness: Limits().second()
    def second(self) -> int:
        return self.SIZES[1]

for _ in range(0):
    Limits.SIZES = (1, 2)
