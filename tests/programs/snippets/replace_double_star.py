from dataclasses import dataclass, replace


@dataclass
class D:
    x: int


print(replace(D(1), **{"x": 5}))
