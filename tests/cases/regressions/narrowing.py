"""What a test or an assignment says of a variable holds until that is assigned again."""
from typing import Any

class Label:
    def __init__(self, text: str | int | None) -> None:
        self.text = text if isinstance(text, str) else ""

    def rename(self, text: Any) -> None:
        if text is not None and isinstance(text, str):
            self.text = text

    # expect: ok
    def shout(self) -> str:
        return self.text.upper() + "!"

# expect: ok
def total_length(items: list[str | int]) -> int:
    total = 0
    for item in items:
        if isinstance(item, int):
            item = str(item)
        total += len(item)
    return total

# expect: abort type
# witness: length_twice("")
def length_twice(item: str | int) -> int:
    total = 0
    if isinstance(item, str):
        for _ in range(2):
            total += len(item)
            item = 0
    return total

# expect: abort none
# witness: length_after_failure([])
def length_after_failure(words: list[str]) -> int:
    word: str | None = ""
    try:
        word = None
        word = words[0]
    except IndexError:
        return len(word)
    return len(word)

# expect: abort type
# witness: either(0, 0)
def either(first: str | int, second: str | int) -> int:
    if isinstance(first, str) and isinstance(second, str):
        return len(first) + len(second)
    return len(second)

# expect: abort none
# witness: wrong_way_round(None)
def wrong_way_round(text: str | None) -> int:
    return len(text) if text is None else 0
