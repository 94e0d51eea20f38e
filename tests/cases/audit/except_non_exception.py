"""A handler may name only exception classes."""
class ParseError:
    pass

# expect: abort type
# witness: parse("x")
def parse(text: str) -> int:
    try:
        return int(text)
    except (ParseError, ValueError):
        return 0
