# An int too long to write is an overflow, which is not checked.


# expect: ok
def list_as_text(xs: list[int]) -> str:
    return str(xs)
