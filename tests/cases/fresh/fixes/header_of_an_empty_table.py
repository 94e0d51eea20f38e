"""Reads a bank statement that was exported as delimited text."""
from typing import Dict, Iterable, Iterator, List


class Statement:
    comment = "#"

    def __init__(self, text: str, tabs: bool = False) -> None:
        self.text = text
        self.delimiter = "\t" if tabs else ";"

    def _rows(self) -> Iterator[List[str]]:
        for line in self.text.splitlines():
            if line.strip() and not line.startswith(self.comment):
                yield [cell.strip() for cell in line.split(self.delimiter)]

    # expect: abort stop-iteration
    # witness: list(Statement("# no movements").entries())
    def entries(self, skip: Iterable[str] = ()) -> Iterator[Dict[str, str]]:
        hidden = set(skip)
        rows = self._rows()
        names = [name.lower() for name in next(rows)]
        for row in rows:
            yield {name: cell for name, cell in zip(names, row) if name not in hidden}

    # expect: ok
    def entries_fixed(self, skip: Iterable[str] = ()) -> Iterator[Dict[str, str]]:
        hidden = set(skip)
        rows = self._rows()
        try:
            names = [name.lower() for name in next(rows)]
        except StopIteration:
            return
        for row in rows:
            yield {name: cell for name, cell in zip(names, row) if name not in hidden}
