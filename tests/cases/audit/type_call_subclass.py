"""A subclass made by type() is not among the known subclasses."""

class Plain:
    size = 1

    # expect: abort division-by-zero
    # witness: Empty().per()
    def per(self) -> int:
        return 1 // self.size

Empty = type("Empty", (Plain,), {"size": 0})
