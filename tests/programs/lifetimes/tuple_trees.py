def make(depth):
    if depth == 0:
        return (None, None)
    return (make(depth - 1), make(depth - 1))


def check(node):
    left, right = node
    return 1 if left is None else 1 + check(left) + check(right)


def show(expr):
    if isinstance(expr, tuple):
        op, a, b = expr
        return f"({show(a)} {op} {show(b)})"
    return str(expr)


def derive(expr):
    if expr == "x":
        return 1
    if not isinstance(expr, tuple):
        return 0
    op, a, b = expr
    if op == "+":
        return ("+", derive(a), derive(b))
    return ("+", ("*", derive(a), b), ("*", a, derive(b)))


print(check(make(6)), make(2), make(3) == make(3), make(2) == make(3))
formula = ("*", ("+", "x", 2), "x")
print(show(derive(derive(formula))), derive(formula))
print({make(1): "one", make(2): "two"}[make(2)])
chain = None
for n in range(6):
    chain = (n, chain)
print(chain, chain < (5, (4, (9, None))))
