# Functions as values: factories, lambdas made in loops, bound methods, partial, and decorators with arguments.
"""Formulas and cell formats of a small spreadsheet."""

import functools
from collections.abc import Callable

Formula = Callable[[list[int]], float]


def scaler(unit: int) -> Callable[[int], float]:
    def scale(value: int) -> float:
        return value / unit

    return scale


# expect: ok
def in_thousands(column: list[int], millions: bool) -> list[float]:
    scale = scaler(1_000_000 if millions else 1000)
    return [scale(value) for value in column]


# expect: abort division-by-zero
# witness: relative_to_first([0, 4])
def relative_to_first(column: list[int]) -> list[float]:
    if not column:
        return []
    scale = scaler(column[0])
    return [scale(value) for value in column]


def blank_on(*errors: type[Exception]) -> Callable[[Formula], Formula]:
    def decorate(formula: Formula) -> Formula:
        @functools.wraps(formula)
        def evaluate(cells: list[int]) -> float:
            try:
                return formula(cells)
            except errors:
                return 0.0

        return evaluate

    return decorate


# expect: ok
@blank_on(ArithmeticError, IndexError)
def growth(cells: list[int]) -> float:
    return cells[-1] / cells[0] - 1


# expect: abort index
# witness: latest_share([])
@blank_on(ArithmeticError)
def latest_share(cells: list[int]) -> float:
    return cells[-1] / sum(cells)


def cell_at(row: list[str], column: int) -> str:
    return row[column]


# expect: ok
def render_row(row: list[str]) -> str:
    getters = []
    for column in range(len(row)):
        getters.append(functools.partial(cell_at, row, column))
    return "|".join(getter() for getter in getters)


# expect: abort index
# witness: export_row(["a"])
def export_row(row: list[str]) -> str:
    getters = []
    column = 0
    while column < len(row):
        getters.append(lambda: row[column])  # noqa: B023
        column += 1
    return ",".join(getter() for getter in getters)


# expect: ok
def evaluate_sum(operands: list[int]) -> int:
    stack = [0]
    push, pop = stack.append, stack.pop
    for operand in operands:
        push(pop() + operand)
    return pop()


# expect: abort index
# witness: evaluate_postfix(["+"])
def evaluate_postfix(tokens: list[str]) -> int:
    stack = [0]
    push, pop = stack.append, stack.pop
    for token in tokens:
        push(pop() + pop() if token == "+" else len(token))
    return pop()


SUMMARIES: dict[str, Formula] = {
    "SUM": sum,
    "MAX": max,
    "AVERAGE": lambda cells: sum(cells) / len(cells),
}


# expect: ok
def status_bar(name: str, selection: list[int]) -> float:
    summary = SUMMARIES.get(name.upper(), len)
    return summary(selection) if selection else 0


# expect: abort none
# witness: totals_row("MEDIAN", [1])
def totals_row(name: str, column: list[int]) -> float:
    summary = SUMMARIES.get(name)
    return summary(column) if column else 0
