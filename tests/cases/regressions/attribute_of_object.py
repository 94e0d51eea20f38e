# Unlike `Any`, `object` promises no attribute. Both functions fail on an int.

class Point:
    def __init__(self, x: int) -> None:
        self.x = x

    # expect: unknown
    def __eq__(self, other: object) -> bool:
        return self.x == other.x


# expect: unknown
def close(resource: object) -> None:
    resource.close()
