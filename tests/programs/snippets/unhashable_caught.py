from dataclasses import dataclass


@dataclass
class D:
    x: int


try:
    s = {D(1)}
except TypeError:
    print("no")
