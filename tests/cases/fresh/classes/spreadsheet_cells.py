"""Values and formulas in a spreadsheet."""

from dataclasses import dataclass
from typing import Any, TypeAlias, cast

Value: TypeAlias = int | float | str | None
Nested: TypeAlias = "int | list[Nested]"


@dataclass
class Number:
    value: int


@dataclass
class Negate:
    operand: "Formula"


@dataclass
class Reference:
    column: str
    row: int


Formula = Number | Negate | Reference


# expect: ok
def is_constant(formula: Formula) -> bool:
    match formula:
        case Number():
            return True
        case Negate(operand):
            return is_constant(operand)
        case Reference():
            return False


# expect: abort attribute
# witness: literal_value(Negate(Reference("A", 1)))
def literal_value(formula: Formula) -> int:
    if isinstance(formula, Number):
        return formula.value
    if isinstance(formula, Negate):
        return -formula.operand.value
    return 0


# expect: ok
def is_formula(value: Value) -> bool:
    if value is None or isinstance(value, (int, float)):
        return False
    return value.startswith("=")


# expect: abort attribute
# witness: is_comment(1.5)
def is_comment(value: Value) -> bool:
    if value is None or isinstance(value, int):
        return False
    return value.startswith("#")


# expect: ok
def top_left(area: Nested) -> int:
    while isinstance(area, list):
        if not area:
            return 0
        area = area[0]
    return area + 0


# expect: abort index
# witness: bottom_right([[]])
def bottom_right(area: Nested) -> int:
    if isinstance(area, int):
        return area
    return bottom_right(area[-1])


# expect: ok
def column_span(options: dict[str, Any]) -> int:
    span = options.get("span")
    if not isinstance(span, int) or span < 1:
        span = 1
    return 12 // span


# expect: abort division-by-zero
# witness: row_span({"span": 0})
def row_span(options: dict[str, Any]) -> int:
    span = options.get("span")
    if not isinstance(span, int) or span < 0:
        span = 1
    return 12 // span


# expect: ok
def last_character(pasted: Any) -> str:
    if not isinstance(pasted, str) or pasted == "":
        return ""
    return pasted[-1]


# expect: abort string-index
# witness: second_character("=")
def second_character(pasted: Any) -> str:
    if not isinstance(pasted, str) or pasted == "":
        return ""
    return pasted[1]


# expect: ok
def row_of(formula: Formula) -> int:
    is_reference = isinstance(formula, Reference)
    return cast(Reference, formula).row if is_reference else 0


# expect: abort attribute
# witness: column_of(Negate(Number(1)))
def column_of(formula: Formula) -> str:
    is_number = isinstance(formula, Number)
    return "" if is_number else cast(Reference, formula).column
