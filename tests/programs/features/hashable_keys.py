class Cell:
    __slots__ = ("col", "row")

    def __init__(self, row: int, col: int) -> None:
        self.row = row
        self.col = col

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Cell) and (self.row, self.col) == (other.row, other.col)

    def __hash__(self) -> int:
        return hash((self.row, self.col))

    def __repr__(self) -> str:
        return f"{'ABCDEF'[self.col]}{self.row + 1}"


class Token:
    pass


def main() -> None:
    visits: dict[Cell, int] = {}
    for row, col in [(0, 0), (1, 2), (0, 0), (3, 1), (1, 2), (0, 0)]:
        cell = Cell(row, col)
        visits[cell] = visits.get(cell, 0) + 1
    print(visits)
    print(Cell(1, 2) in visits, Cell(2, 1) in visits, visits.pop(Cell(3, 1)))
    diagonal = {Cell(i % 3, i % 3) for i in range(9)}
    print(len(diagonal), sorted(diagonal - set(visits), key=repr))
    print(hash(Cell(1, 1)) == hash(Cell(1, 1)), Cell(1, 1) != Cell(1, 1))
    one, two = Token(), Token()
    owners = {one: "ann", two: "raj"}
    print(owners[two], one == two, Token() in owners)
    try:
        visits[Cell(4, 4)] += 1
    except KeyError as err:
        print("missing", err)


main()
