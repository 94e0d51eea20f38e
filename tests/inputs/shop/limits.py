SHELVES = 4
RATES = {"low": 5, "high": 20}
SIZES = [1, 2, 3]


def clamp(count: int) -> int:
    if count < 1:
        return 1
    return count


def rate(is_high: bool) -> int:
    return RATES["high" if is_high else "low"]


def parse(text: str) -> int:
    try:
        return clamp(int(text))
    except ValueError:
        return 1
