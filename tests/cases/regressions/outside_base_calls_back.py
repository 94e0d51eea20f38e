# A method of an outside base may call the overrides, so `parse()` fails.

from html.parser import HTMLParser


class Counter(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.left = 1

    def handle_data(self, data: str) -> None:
        self.left = 0


# expect: unknown
def parse() -> int:
    parser = Counter()
    parser.feed("a<b>")
    return 1 // parser.left
