# A default of `None` is not excused as a value of `Any`.

from typing import Any


# expect: abort none
# witness: label(1)
def label(_count: int, unit=None) -> str:
    return unit.upper()


# expect: abort none
# witness: shout()
def shout(text: Any = None) -> str:
    return text.upper()
