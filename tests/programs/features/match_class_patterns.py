from dataclasses import dataclass
from enum import Enum


class Op(Enum):
    ADD = "+"
    MUL = "*"


@dataclass
class Node:
    op: Op
    left: "Node | int | str"
    right: "Node | int | str"


def evaluate(expr: Node | int | str | None, env: dict[str, int]) -> int:
    match expr:
        case None:
            return 0
        case int(value):
            return value
        case str() as name if name in env:
            return env[name]
        case Node(op=Op.MUL, left=0) | Node(op=Op.MUL, right=0):
            return 0
        case Node(Op.ADD, left, right):
            return evaluate(left, env) + evaluate(right, env)
        case Node(Op.MUL, left, right):
            return evaluate(left, env) * evaluate(right, env)
    raise NameError(f"unknown name {expr!r}")


for tree in (None, 7, "x", Node(Op.MUL, "y", 0), Node(Op.MUL, Node(Op.ADD, "x", 1), 3), Node(Op.ADD, "y", 1)):
    try:
        print(evaluate(tree, {"x": 4}))
    except NameError as err:
        print(err)
