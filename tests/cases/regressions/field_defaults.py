"""A field's computed default is one object, which the class and its subclasses share."""
from dataclasses import dataclass

KB = 1024

class Stock:
    def __init__(self) -> None:
        self.count = 1

@dataclass
class Shop:
    size: int = 4 * KB
    limit: int = size + 1
    stock: Stock = Stock()

def sell_out() -> None:
    Shop().stock.count = 0

# expect: ok
def per_limit() -> int:
    return 1 // Shop.limit + 1 // Shop().size

# expect: abort division-by-zero
# witness: per_margin()
def per_margin() -> int:
    return 1 // (Shop.limit - Shop().size - 1)

# expect: abort division-by-zero
# witness: per_item()
def per_item() -> int:
    sell_out()
    return 1 // Shop.stock.count
