"""Open tabs and panes in a small browser."""


class TabStrip:
    def __init__(self, home: str) -> None:
        self._urls = [home]
        self._active = 0

    def open(self, url: str) -> None:
        self._urls.append(url)
        self._active = len(self._urls) - 1

    def select(self, number: int) -> None:
        if 0 <= number < len(self._urls):
            self._active = number

    # expect: ok
    def close(self) -> None:
        if len(self._urls) > 1:
            del self._urls[self._active]
            self._active = min(self._active, len(self._urls) - 1)

    # expect: ok
    def address(self) -> str:
        return self._urls[self._active]

    # expect: ok
    def cycle(self) -> None:
        self._active = (self._active + 1) % len(self._urls)


class PaneStrip:
    def __init__(self, home: str) -> None:
        self._urls = [home]
        self._active = 0

    def open(self, url: str) -> None:
        self._urls.append(url)
        self._active = len(self._urls) - 1

    def close_others(self) -> None:
        self._urls = self._urls[:1]

    # expect: abort index
    # witness: panes = PaneStrip("a"); panes.open("b"); panes.close_others(); panes.address()
    def address(self) -> str:
        return self._urls[self._active]

    # expect: ok
    def home(self) -> str:
        return self._urls[0]
