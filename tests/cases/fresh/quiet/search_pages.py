"""Splits search results into pages."""
from dataclasses import dataclass


class Pager:
    def __init__(self, hits: int, per_page: int = 20) -> None:
        self._hits = max(hits, 0)
        self.per_page = per_page

    @property
    def per_page(self) -> int:
        return self._per_page

    @per_page.setter
    def per_page(self, size: int) -> None:
        if size <= 0:
            raise ValueError("a page holds at least one result")
        self._per_page = size

    # expect: ok
    @property
    def pages(self) -> int:
        return (self._hits + self._per_page - 1) // self._per_page

    # expect: ok
    def locate(self, hit: int) -> tuple[int, int]:
        return divmod(hit, self.per_page)


class ThumbnailGrid:
    def __init__(self, across: int = 4) -> None:
        if across <= 0:
            raise ValueError("a row holds at least one picture")
        self._across = across

    def zoom_in(self) -> None:
        self._across //= 2

    def zoom_out(self) -> None:
        self._across *= 2

    # expect: abort division-by-zero
    # witness: grid = ThumbnailGrid(1); grid.zoom_in(); grid.locate(5)
    def locate(self, hit: int) -> tuple[int, int]:
        return divmod(hit, self._across)


@dataclass(frozen=True)
class Window:
    first: int
    last: int

    def __post_init__(self) -> None:
        if self.last < self.first:
            raise ValueError("the window ends before it starts")

    # expect: ok
    def wrap(self, page: int) -> int:
        return self.first + page % (self.last - self.first + 1)

    # expect: abort division-by-zero
    # witness: Window(2, 2).percent(2)
    def percent(self, page: int) -> int:
        return 100 * (page - self.first) // (self.last - self.first)
