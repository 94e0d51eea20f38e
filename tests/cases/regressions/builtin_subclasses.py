"""Classes that inherit from `list`, `dict`, `set` and `str`."""

class Stack(list[int]):
    # expect: abort index
    # witness: Stack().top()
    def top(self) -> int:
        return self[-1]

    # expect: ok
    def top_or_zero(self) -> int:
        return self[-1] if self else 0

    # expect: ok
    def replace_top(self, item: int) -> int:
        self.append(item)
        return super().pop()

class Headers(dict[str, str]):
    def __setitem__(self, key: str, value: str) -> None:
        dict.__setitem__(self, key.lower(), value)

    # expect: ok
    def mode(self) -> str:
        return self["mode"] if "mode" in self else ""

# expect: abort key
# witness: host()
def host() -> str:
    headers = Headers()
    headers["Host"] = "a"
    return headers["Host"]

# expect: ok
def lower_host() -> str:
    return Headers({"host": "a"})["host"]

# expect: abort iteration
# witness: add_lowercase()
def add_lowercase() -> None:
    headers = Headers(A="x")
    for key in headers.keys():
        headers[key] = ""

class Tags(set[str]):
    # expect: ok
    def retag(self, tag: str) -> None:
        self.add(tag)
        self.remove(tag)

    # expect: abort key
    # witness: Tags().untag("")
    def untag(self, tag: str) -> None:
        self.remove(tag)

class Source(str):
    def __init__(self, text: str) -> None:
        super().__init__()
        self._position = 0

    # expect: ok
    def peek(self) -> str:
        return self[self._position] if self._position < len(self) else ""

    # expect: abort string-index
    # witness: Source("").first()
    def first(self) -> str:
        return self[0]
