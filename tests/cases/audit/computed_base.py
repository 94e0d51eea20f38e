"""A subclass whose base is computed is not among the known subclasses."""
import sys

class Plain:
    def size(self) -> int:
        return 1

    # expect: abort division-by-zero
    # witness: Empty().per()
    def per(self) -> int:
        return 1 // self.size()

Base = Plain if len(sys.argv) < 50 else object

class Empty(Base):
    def size(self) -> int:
        return 0
