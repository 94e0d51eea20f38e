"""Saved pen styles and scopes in a drawing program."""


class PenStack:
    def __init__(self) -> None:
        self._styles: list[tuple[str, int]] = [("black", 1)]

    def save(self, colour: str, width: int) -> None:
        self._styles.append((colour, width))

    # expect: ok
    def restore(self) -> None:
        if len(self._styles) > 1:
            self._styles.pop()

    def reset(self) -> None:
        del self._styles[1:]

    # expect: ok
    def colour(self) -> str:
        colour, _ = self._styles[-1]
        return colour


class ClipStack:
    def __init__(self, width: int, height: int) -> None:
        self._boxes: list[tuple[int, int]] = [(width, height)]

    def save(self, width: int, height: int) -> None:
        self._boxes.append((width, height))

    def restore(self) -> None:
        if self._boxes:
            self._boxes.pop()

    # expect: abort index
    # witness: clips = ClipStack(4, 3); clips.restore(); clips.area()
    def area(self) -> int:
        width, height = self._boxes[-1]
        return width * height


class Palette:
    def __init__(self) -> None:
        self._inks = {"default": "#000"}
        self._chosen = "default"

    def define(self, name: str, ink: str) -> None:
        self._inks[name] = ink

    def choose(self, name: str) -> None:
        if name in self._inks:
            self._chosen = name

    # expect: ok
    def ink(self) -> str:
        return self._inks[self._chosen]


class BrushBox:
    def __init__(self) -> None:
        self._sizes = {"default": 2}
        self._chosen = "default"

    def define(self, name: str, size: int) -> None:
        self._sizes[name] = size
        self._chosen = name

    def remove(self, name: str) -> None:
        if name != "default":
            self._sizes.pop(name, None)

    # expect: abort key
    # witness: box = BrushBox(); box.define("fat", 9); box.remove("fat"); box.size()
    def size(self) -> int:
        return self._sizes[self._chosen]
