"""`OSError(2, ...)` makes a `FileNotFoundError`."""
# expect: abort division-by-zero
# witness: per(0)
def per(n: int) -> int:
    try:
        raise OSError(2, "missing")
    except FileNotFoundError:
        return 1 // n
    except OSError:
        return 0

# expect: ok
def never(n: int) -> int:
    try:
        raise OSError(13, "denied")
    except PermissionError:
        return 0
    except OSError:
        return 1 // n
