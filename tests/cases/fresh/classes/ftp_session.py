"""The state of a file transfer client."""

from collections import UserDict
from html.parser import HTMLParser


class ReplyError(ValueError):
    code = 500

    # expect: ok
    def category(self) -> str:
        return ("", "wait", "done", "more", "retry", "fatal")[self.code // 100]

    # expect: abort index
    # witness: Unreachable().colour()
    def colour(self) -> str:
        return ("green", "amber", "red")[5 - self.code // 100]


class Unreachable(ReplyError):
    code = 120


class Headers(dict[str, str]):
    # expect: ok
    def mode(self) -> str:
        return self["mode"] if "mode" in self else "binary"

    # expect: abort key
    # witness: Headers().owner()
    def owner(self) -> str:
        return self["owner"]


class Aliases(UserDict[str, str]):
    # expect: ok
    def short(self, name: str) -> str:
        return name[0] + name[-1] if len(name) > 2 else name


class ListingParser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.links: list[str] = []

    # expect: ok
    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        for name, value in attrs:
            if tag == "a" and name == "href" and value is not None:
                self.links.append(value.strip())


class Session:
    def __init__(self, host: str) -> None:
        self.host = host

    def login(self, user: str) -> None:
        self.user = user
        self.home = "/home/" + user

    # expect: ok
    def greet(self, user: str) -> str:
        self.login(user)
        return self.user + "@" + self.host

    # expect: abort attribute
    # witness: Session("h").prompt()
    def prompt(self) -> str:
        return self.user + "@" + self.host


class Transfer:
    __slots__ = ("size", "done")

    def __init__(self, size: int) -> None:
        self.size = size
        self._reset()

    def _reset(self) -> None:
        self.done = 0

    # expect: ok
    def percent(self) -> int:
        return 100 * self.done // self.size if self.size else 100

    # expect: abort division-by-zero
    # witness: Transfer(5).eta(3)
    def eta(self, elapsed: int) -> int:
        return elapsed * self.size // self.done if self.size else 0


class Resumed(Transfer):
    __slots__ = ("offset",)

    def __init__(self, size: int, offset: int) -> None:
        super().__init__(size)
        if offset > 0:
            self.offset = offset


# expect: ok
def remaining(size: int, offset: int) -> int:
    transfer = Resumed(size, max(offset, 1))
    return transfer.size - transfer.offset


# expect: abort attribute
# witness: skipped_bytes(10, 0)
def skipped_bytes(size: int, offset: int) -> int:
    return Resumed(size, max(offset, 0)).offset
