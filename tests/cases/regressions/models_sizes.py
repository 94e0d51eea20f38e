# flags: --check overflow
# CPython converts a size before it looks at its sign, so a handler for ValueError does not catch an absurd one.
from collections import deque


# expect: ok
def small_code(n: int) -> str:
    try:
        return chr(n) if n < 0 and n > -1000 else ""
    except ValueError:
        return ""


# expect: abort overflow
# witness: any_code(-(2**63))
def any_code(n: int) -> str:
    try:
        return chr(n) if n < 0 else ""
    except ValueError:
        return ""


# expect: abort overflow
# witness: any_count(-(2**64))
def any_count(n: int) -> bytes:
    try:
        return bytes(n) if n < 0 else b""
    except ValueError:
        return b""


# expect: abort overflow
# witness: any_length(-(2**64))
def any_length(n: int) -> bytes:
    try:
        return (0).to_bytes(n, "big") if n < 0 else b""
    except ValueError:
        return b""


# expect: abort overflow
# witness: any_maxlen(-(2**64))
def any_maxlen(n: int) -> int:
    try:
        return len(deque([1], n))
    except ValueError:
        return 0


# expect: abort overflow
# witness: any_width(2**63)
def any_width(n: int) -> str:
    try:
        return "a".rjust(n, "ab")
    except TypeError:
        return ""
