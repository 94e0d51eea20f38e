"""`__float__` may not return an int."""
class Money:
    def __init__(self, cents: int) -> None:
        self.cents = cents

    def __float__(self) -> float:
        return self.cents

# expect: abort type
# witness: amount(Money(1))
def amount(money: Money) -> float:
    return float(money)
