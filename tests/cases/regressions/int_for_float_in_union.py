# An int may be passed where a union has `float`.

# expect: abort attribute
# witness: show(1)
def show(value: float | str) -> str:
    if isinstance(value, float):
        return "number"
    return value.upper()
