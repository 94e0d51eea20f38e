"""__iter__ has to return an iterator."""
class Bag:
    def __init__(self) -> None:
        self.xs = [1]
    def __iter__(self):
        return self.xs

# expect: abort type
# witness: f()
def f() -> list[int]:
    return list(Bag())
