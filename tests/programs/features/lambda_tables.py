import math

BINARY = {"+": lambda a, b: a + b, "-": lambda a, b: a - b, "/": lambda a, b: a / b, "max": max}
UNARY = {"neg": lambda a: -a, "sqrt": math.sqrt}


def calculate(program):
    stack = []
    for token in program.split():
        if token in BINARY:
            right = stack.pop()
            stack.append(BINARY[token](stack.pop(), right))
        elif token in UNARY:
            stack.append(UNARY[token](stack.pop()))
        else:
            stack.append(int(token))
    return stack[0]


for program in ("3 4 +", "9 16 + sqrt", "1 8 / neg", "2 9 - 3 max"):
    print(program, "=", calculate(program))
late = [lambda x: x * k for k in range(1, 4)]
bound = [lambda x, k=k: x * k for k in range(1, 4)]
print([f(10) for f in late], [f(10) for f in bound])
rules = [("short", lambda s: len(s) < 6), ("no digit", lambda s: not any(c.isdigit() for c in s))]
for word in ("abc", "abcdef", "abcde1"):
    print(word, [name for name, broken in rules if broken(word)] or "ok")
