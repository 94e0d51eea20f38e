"""Rows of a spreadsheet, read by position or by heading."""


class Row:
    def __init__(self, headings: list[str], cells: list[str]) -> None:
        self._cells = list(cells)
        self._named = dict(zip(headings, cells))

    # expect: ok
    def __getitem__(self, column: int | str) -> str:
        if isinstance(column, int):
            return self._cells[column]
        return self._named[column]

    # expect: abort key
    # witness: Row([], []).price
    def __getattr__(self, heading: str) -> str:
        return self._named[heading]


class Header:
    def __init__(self, headings: list[str]) -> None:
        self._headings = tuple(headings)

    # expect: abort value
    # witness: Header(["id"])["price"]
    def __getitem__(self, heading: str) -> int:
        return self._headings.index(heading)

    # expect: ok
    def position(self, heading: str) -> int:
        """Where a heading is, counting from zero.

        Args:
            heading: The text at the top of the column.

        Raises:
            ValueError: No column has that heading.
        """
        return self._headings.index(heading)


# expect: ok
def cell_or_blank(row: Row, column: int | str) -> str:
    try:
        return row[column]
    except LookupError:
        return ""


# expect: abort index
# witness: cell_or_dash(Row([], []), 0)
def cell_or_dash(row: Row, column: int | str) -> str:
    try:
        return row[column]
    except KeyError:
        return "-"
