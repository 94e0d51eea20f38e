"""A cause must be an exception or None."""
# expect: abort type
# witness: fail("a")
def fail(reason: str) -> int:
    try:
        raise ValueError from reason
    except ValueError:
        return 0
