"""Parses the card of a museum object. An indented line continues the field above it."""
from dataclasses import dataclass
from typing import List, Optional


class CardError(Exception):
    def __init__(self, number: int, reason: str) -> None:
        super().__init__(f"line {number}: {reason}")
        self.number = number


@dataclass
class Field:
    name: str
    text: str


# expect: abort none
# witness: read_card(" bronze")
def read_card(card: str) -> List[Field]:
    fields: List[Field] = []
    current: Optional[Field] = None
    for number, line in enumerate(card.splitlines(), 1):
        if not line.strip():
            current = None
        elif line[0] in " \t":
            current.text += " " + line.strip()
        else:
            name, colon, text = line.partition(":")
            if not colon:
                raise CardError(number, "expected a colon")
            current = Field(name, text.strip())
            fields.append(current)
    return fields


# expect: ok
def read_card_fixed(card: str) -> List[Field]:
    fields: List[Field] = []
    current: Optional[Field] = None
    for number, line in enumerate(card.splitlines(), 1):
        if not line.strip():
            current = None
        elif line[0] in " \t":
            if current is None:
                raise CardError(number, "nothing to continue")
            current.text += " " + line.strip()
        else:
            name, colon, text = line.partition(":")
            if not colon:
                raise CardError(number, "expected a colon")
            current = Field(name, text.strip())
            fields.append(current)
    return fields
