from dataclasses import asdict, dataclass, field
from typing import Optional


@dataclass
class Line:
    sku: str
    price: float
    quantity: int = 1
    total: float = field(init=False)

    def __post_init__(self) -> None:
        if self.quantity < 1:
            raise ValueError(f"{self.sku}: quantity must be positive")
        self.sku = self.sku.strip().upper()
        self.total = self.price * self.quantity


@dataclass(kw_only=True)
class Order:
    customer: str
    lines: list[Line] = field(default_factory=list)
    fees: dict[str, float] = field(default_factory=lambda: {"post": 3.5})
    note: Optional[str] = None


order = Order(customer="Mina")
for row in [{"sku": " pen", "price": 1.25, "quantity": 4}, {"sku": "ink", "price": 2.0, "quantity": 0}]:
    try:
        order.lines.append(Line(**row))
    except ValueError as err:
        print(err)
order.lines.append(Line("pad", 6.0))
print(order)
snapshot = asdict(order)
for key, value in snapshot.items():
    print(f"{key} = {value}")
snapshot["lines"][0]["quantity"] = 99
print(order.lines[0].quantity, sum(line.total for line in order.lines))
