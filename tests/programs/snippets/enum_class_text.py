from enum import Enum


class C(Enum):
    A = 1


print(type(C.A))
