"""Descriptors, sentinel enums, caches that hash objects, and tests for a name."""
import enum
from functools import lru_cache


class Bit:
    def __init__(self, position: int) -> None:
        self.position = position

    def __get__(self, owner: "Flags", kind: type) -> int:
        return self.position + owner.offset


class Flags:
    bold = Bit(1)

    def __init__(self, offset: int) -> None:
        self.offset = offset

    # expect: ok
    def safe_share(self) -> int:
        return 10 // self.bold if self.bold else 0

    # expect: abort division-by-zero
    # witness: Flags(-1).share()
    def share(self) -> int:
        return 10 // self.bold


class Missing(enum.Enum):
    UNSET = object()
    EMPTY = object()


# expect: ok
def described(value: Missing) -> str:
    return {Missing.UNSET: "unset", Missing.EMPTY: "empty"}[value]


# expect: abort key
# witness: half_described(Missing.EMPTY)
def half_described(value: Missing) -> str:
    return {Missing.UNSET: "unset"}[value]


class Ratio:
    def __init__(self, parts: int) -> None:
        self.parts = parts

    # expect: abort division-by-zero
    # witness: hash(Ratio(0))
    def __hash__(self) -> int:
        return 100 // self.parts


class Tag:
    def __init__(self, name: str) -> None:
        self.name = name

    def __hash__(self) -> int:
        return len(self.name)


# expect: ok
@lru_cache(maxsize=8)
def tag_width(tag: Tag) -> int:
    return len(tag.name)


# expect: abort division-by-zero
# witness: ratio_parts(Ratio(0))
@lru_cache(maxsize=8)
def ratio_parts(ratio: Ratio) -> int:
    return ratio.parts


# expect: ok
def named(names: dict[str, int], key: str | Tag) -> int:
    return names.get(key, 0)


# expect: abort key
# witness: named_or_fail({"": 1}, Tag(""))
def named_or_fail(names: dict[str, int], key: Tag) -> int:
    return names[key]


# expect: ok
def in_notebook() -> bool:
    try:
        get_ipython  # noqa: F821
    except NameError:
        return False
    return True


# expect: abort unbound
# witness: shell_name()
def shell_name() -> str:
    try:
        get_ipython  # noqa: F821
    except NameError:
        pass
    return get_ipython()  # noqa: F821


# expect: ok
def first_row(rows: list[str], index: int | tuple[int, ...]) -> str:
    if isinstance(index, tuple):
        index = 0
    return rows[index] if 0 <= index < len(rows) else ""


# expect: abort type
# witness: any_row([], ())
def any_row(rows: list[str], index: int | tuple[int, ...]) -> str:
    return rows[index] if isinstance(index, tuple) else ""


class Item:
    def __init__(self, width: int) -> None:
        self.width = width


class Word(str, Item):
    def __new__(cls, text: str, width: int) -> "Word":
        return super().__new__(cls, text)

    # expect: ok
    def __init__(self, text: str, width: int) -> None:
        super().__init__(width)


# expect: ok
def rendered(value: str | Tag) -> str:
    return value.__render__() if hasattr(value, "__render__") else ""


# expect: ok
def padded(text: str, width: int) -> str:
    return f"{text:>{width}}" if width >= 0 else text
