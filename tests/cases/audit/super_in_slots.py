"""`slots=True` makes a new class, so `super()` names the wrong one."""
from dataclasses import dataclass

class Base:
    def size(self) -> int:
        return 1

@dataclass(slots=True)
class Child(Base):
    # expect: abort type
    # witness: Child().size()
    def size(self) -> int:
        return super().size()
