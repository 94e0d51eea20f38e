from dataclasses import dataclass, fields


@dataclass
class D:
    x: int


print([f.name for f in fields(D)])
