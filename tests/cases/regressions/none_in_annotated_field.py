# A field holds `None` if the code stores that, whatever its annotation says.

class User:
    def __init__(self, name: str | None = None) -> None:
        self.name: str = name

    # expect: abort none
    # witness: User().shout()
    def shout(self) -> str:
        return self.name.upper()


class Tag:
    def __init__(self, text: str = None) -> None:
        self.text: str = text

    # expect: abort none
    # witness: Tag().shout()
    def shout(self) -> str:
        return self.text.upper()


class Link:
    def __init__(self) -> None:
        self.host: str = "a"

    # expect: unknown
    def shout(self) -> str:
        return self.host.upper()


def close(link: Link) -> None:
    link.host = None
