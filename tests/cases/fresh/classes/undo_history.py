"""Undo and redo in a drawing program."""

from collections.abc import Sequence
from typing import Annotated, Generic, Literal, NewType, TypeVar, overload

K = TypeVar("K")
V = TypeVar("V")
LayerId = NewType("LayerId", str)


class Stack(Generic[V]):
    def __init__(self) -> None:
        self._items: list[V] = []

    def push(self, item: V) -> None:
        self._items.append(item)

    def pop(self) -> V:
        return self._items.pop()

    def __len__(self) -> int:
        return len(self._items)


# expect: ok
def undo(history: Stack[str]) -> str:
    return history.pop() if history else ""


# expect: abort index
# witness: history = Stack(); history.push("line"); undo_twice(history)
def undo_twice(history: Stack[str]) -> str:
    return history.pop() + history.pop() if history else ""


def lookup(table: dict[K, V], key: K, default: V) -> V:
    return table[key] if key in table else default


# expect: ok
def grid_lines(width: int, name: str) -> int:
    return width // lookup({"fine": 5, "coarse": 50}, name, 10)


# expect: abort division-by-zero
# witness: guide_lines(100, "other")
def guide_lines(width: int, name: str) -> int:
    return width // lookup({"fine": 5, "coarse": 50}, name, 0)


class Tool:
    def __init__(self) -> None:
        self.width = 1
        self.spacing = 1


class Brush(Tool):
    def __init__(self) -> None:
        super().__init__()
        self.width = 8


class Fill(Tool):
    def __init__(self) -> None:
        super().__init__()
        self.spacing = 0


# expect: ok
def strokes(kind: type[Tool], length: int) -> int:
    return length // kind().width


# expect: abort division-by-zero
# witness: dabs(Fill, 10)
def dabs(kind: type[Tool], length: int) -> int:
    return length // kind().spacing


@overload
def pick(layers: Sequence[LayerId], many: Literal[True]) -> list[LayerId]: ...
@overload
def pick(layers: Sequence[LayerId], many: Literal[False]) -> LayerId | None: ...
def pick(layers: Sequence[LayerId], many: bool) -> list[LayerId] | LayerId | None:
    if many:
        return list(layers)
    return layers[0] if layers else None


# expect: ok
def selected_count(layers: Sequence[LayerId]) -> int:
    return len(pick(layers, True))


# expect: abort none
# witness: selected_title([])
def selected_title(layers: Sequence[LayerId]) -> str:
    return pick(layers, False).title()


# expect: ok
def layer_letter(layer: LayerId) -> str:
    return LayerId(layer + "#")[0]


# expect: abort string-index
# witness: layer_suffix(LayerId(""))
def layer_suffix(layer: LayerId) -> str:
    return layer[-1]


# expect: ok
def shade(palette: Annotated[list[int], "not empty"], step: Annotated[int, "from 0"]) -> int:
    return palette[step] if 0 <= step < len(palette) else 0


# expect: abort index
# witness: tint([1], -2)
def tint(palette: Annotated[list[int], "not empty"], step: Annotated[int, "from 0"]) -> int:
    return palette[step] if step < len(palette) else 0
