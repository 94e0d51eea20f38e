from typing import TypedDict


class T(TypedDict):
    a: int


print(T(a=1) == T(a=1))
