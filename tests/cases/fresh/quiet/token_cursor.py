"""Reads a list of words one at a time."""


class QueryReader:
    def __init__(self, text: str) -> None:
        self._words = text.split()
        self._at = 0

    def _done(self) -> bool:
        return self._at >= len(self._words)

    # expect: ok
    def _take(self) -> str:
        word = self._words[self._at]
        self._at += 1
        return word

    # expect: ok
    def term(self) -> str | None:
        if self._done():
            return None
        word = self._take()
        if word == "not" and not self._done():
            return "-" + self._take()
        return word

    # expect: ok
    def rest(self) -> list[str]:
        words = []
        while not self._done():
            words.append(self._take())
        return words


class FilterReader:
    def __init__(self, text: str) -> None:
        self._words = text.split()
        self._at = 0

    def _done(self) -> bool:
        return self._at >= len(self._words)

    def _take(self) -> str:
        word = self._words[self._at]
        self._at += 1
        return word

    # expect: abort index
    # witness: FilterReader("not").term()
    def term(self) -> str | None:
        if self._done():
            return None
        word = self._take()
        if word == "not":
            return "-" + self._take()
        return word

    # expect: abort index
    # witness: FilterReader("size").pairs()
    def pairs(self) -> list[tuple[str, str]]:
        pairs = []
        while not self._done():
            pairs.append((self._take(), self._take()))
        return pairs
