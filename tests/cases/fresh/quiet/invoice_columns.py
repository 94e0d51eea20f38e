"""Lays out the columns of a plain-text invoice."""


# expect: ok
def _widest(cells: list[str]) -> int:
    return max(len(cell) for cell in cells)


# expect: ok
def column(heading: str, cells: list[str]) -> list[str]:
    rows = [heading] + cells
    width = _widest(rows)
    return [row.ljust(width) for row in rows]


def rule_under(cells: list[str]) -> str:
    if not cells:
        return ""
    return "-" * _widest(cells)


def _narrowest(cells: list[str]) -> int:
    return min(len(cell) for cell in cells)


# expect: abort value
# witness: common_width([""])
def common_width(cells: list[str]) -> int:
    if len(cells) == 0:
        return 0
    return _narrowest([cell for cell in cells if cell])


# expect: ok
def _capitalised(word: str) -> str:
    return word[0].upper() + word[1:]


def heading_for(field: str) -> str:
    return " ".join(_capitalised(word) for word in field.split("_") if word)


def _initial(word: str) -> str:
    return word[0].upper()


# expect: abort string-index
# witness: short_heading_for("net__total")
def short_heading_for(field: str) -> str:
    if not field:
        return "?"
    return "".join(_initial(word) for word in field.split("_"))
