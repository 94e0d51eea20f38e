# The model says nothing of `inner`, so the witness must take the class that needs no other.
class Hook:
    def __init__(self, weight: int) -> None:
        if weight < 0:
            raise ValueError(weight)
        self.weight = weight


class Subset(Hook):
    def __init__(self, inner: Hook, weight: int) -> None:
        super().__init__(weight)
        self.inner = inner

    # expect: abort division-by-zero
    # witness: Subset(Hook(0), 0).share(0)
    def share(self, total: int) -> int:
        return total // self.weight
