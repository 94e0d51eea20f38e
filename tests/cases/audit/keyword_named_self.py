"""A keyword may collide with the receiver."""
class Links:
    def __init__(self, **urls: str) -> None:
        self.urls = urls

# expect: abort type
# witness: load({"self": "/a"})
def load(data: dict[str, str]) -> Links:
    return Links(**data)
