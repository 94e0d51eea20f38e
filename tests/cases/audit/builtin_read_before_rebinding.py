"""Top-level code keeps a builtin before the file gives its name another meaning."""
TESTS = (isinstance,)
Caught = Exception

# expect: abort division-by-zero
# witness: tested()
def tested() -> int:
    return 1 if TESTS[0](1, str) else 1 // 0

# expect: ok
def caught() -> int:
    try:
        return [1][1]
    except Caught:
        return 0

other = isinstance = lambda *rest: True
Exception = ValueError
