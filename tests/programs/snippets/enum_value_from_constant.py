from enum import Enum

K = 3


class C(Enum):
    A = K


print(C.A.value)
