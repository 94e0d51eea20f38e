"""Check letters and expiry dates on gift vouchers."""
import string

ALPHABET = string.digits + "ABCDEF"
WEIGHTS = (7, 3, 1)
MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
FACE_VALUES = {"bronze": 10, "silver": 25}


# expect: ok
def check_letter(serial: list[int]) -> str:
    total = 0
    for place, digit in enumerate(serial):
        total += digit * WEIGHTS[place % len(WEIGHTS)]
    return ALPHABET[total % 16]


# expect: abort string-index
# witness: legacy_check_letter([16])
def legacy_check_letter(serial: list[int]) -> str:
    return ALPHABET[sum(serial) % 17]


# expect: ok
def expiry_day(month: int) -> int:
    if not 1 <= month <= 12:
        raise ValueError(f"no month {month}")
    return MONTH_DAYS[month - 1]


# expect: abort index
# witness: extended_expiry_day(12)
def extended_expiry_day(month: int) -> int:
    if not 1 <= month <= 12:
        raise ValueError(f"no month {month}")
    return MONTH_DAYS[month]


def _drop(table: dict[str, int], name: str) -> None:
    table.pop(name, None)


def discontinue(tier: str) -> None:
    _drop(FACE_VALUES, tier)


# expect: abort key
# witness: discontinue("bronze"); welcome_gift()
def welcome_gift() -> int:
    return FACE_VALUES["bronze"]
