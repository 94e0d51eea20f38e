from enum import Enum


class C(Enum):
    A = 1


print("A" in C.__members__)
