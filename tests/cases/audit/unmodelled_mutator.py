"""Code that is not modelled, or that sees it as `Any`, changes a field's container."""
import operator
from typing import Any

def clear_all(*containers: Any) -> None:
    for container in containers:
        container.clear()

class Pool:
    def __init__(self) -> None:
        self.free = [1]

    def take(self) -> None:
        operator.delitem(self.free, 0)

    # expect: abort index
    # witness: pool = Pool(); pool.take(); pool.lowest()
    def lowest(self) -> int:
        return self.free[0]

class Stack:
    def __init__(self) -> None:
        self.items = ["a"]

    def reset(self) -> None:
        clear_all(self.items)

    # expect: abort index
    # witness: stack = Stack(); stack.reset(); stack.top()
    def top(self) -> str:
        return self.items[-1]
