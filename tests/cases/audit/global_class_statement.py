"""A class statement inside a function rebinds a global."""
from typing import Final

Caught: Final = LookupError

def narrow(unused=0):
    global Caught
    class Caught(IndexError):
        pass

# expect: abort index
# witness: narrow(); second()
def second() -> int:
    try:
        return [1][1]
    except Caught:
        return 0
