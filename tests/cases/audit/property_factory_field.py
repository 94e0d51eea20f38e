"""A property that a function makes takes precedence over a field."""
def fixed(value: int) -> property:
    return property(lambda self: value, lambda self, new: None)

class Box:
    size = fixed(0)
    def __init__(self) -> None:
        self.size = 1

# expect: abort division-by-zero
# witness: per()
def per() -> int:
    return 1 // Box().size
