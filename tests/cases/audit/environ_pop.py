"""`os.environ.pop` of a missing name."""
import os

# expect: abort key
# witness: taken()
def taken() -> str:
    return os.environ.pop("SILU_NO_SUCH_VARIABLE")

# expect: ok
def taken_or_empty() -> str:
    return os.environ.pop("SILU_NO_SUCH_VARIABLE", "")
