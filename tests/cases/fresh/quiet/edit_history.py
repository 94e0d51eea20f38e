"""Undo and redo for a note editor."""


class TextHistory:
    def __init__(self, text: str = "") -> None:
        self._versions = [text]
        self._position = 0

    def commit(self, text: str) -> None:
        self._versions = self._versions[: self._position + 1]
        self._versions.append(text)
        self._position += 1

    # expect: ok
    def undo(self) -> str:
        if self._position > 0:
            self._position -= 1
        return self._versions[self._position]

    # expect: ok
    def redo(self) -> str:
        if self._position + 1 < len(self._versions):
            self._position += 1
        return self._versions[self._position]

    # expect: ok
    def newest(self) -> str:
        return self._versions[-1]


class TitleHistory:
    def __init__(self, title: str = "") -> None:
        self._versions = [title]
        self._position = 0

    def commit(self, title: str) -> None:
        if title not in self._versions:
            self._versions.append(title)
        self._position += 1

    # expect: abort index
    # witness: titles = TitleHistory("a"); titles.commit("a"); titles.current()
    def current(self) -> str:
        return self._versions[self._position]

    # expect: ok
    def original(self) -> str:
        return self._versions[0]
