from typing import TypedDict


class T(TypedDict):
    a: int


t: T = {"a": 1}
print(t)
