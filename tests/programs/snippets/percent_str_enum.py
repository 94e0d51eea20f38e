from enum import Enum


class C(str, Enum):
    R = "r"


print("%s" % C.R)
