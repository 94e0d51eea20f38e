"""`super()` in a generator expression takes the iterator for `self`."""

class Base:
    def size(self) -> int:
        return 1

class Child(Base):
    # expect: abort type
    # witness: Child().size()
    def size(self) -> int:
        return sum(super().size() for _ in range(2))
