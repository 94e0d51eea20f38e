"""A class's attribute is assigned through a module that is looked up at run time."""
import sys

class Changed:
    width = 4

class Kept:
    height = 4

def spoil() -> None:
    sys.modules[__name__].Changed.width = 0

# expect: abort division-by-zero
# witness: Changed.width = 0; per_width()
def per_width() -> int:
    return 1 // Changed.width

# expect: ok
def per_height() -> int:
    return 1 // Kept.height
