"""Settings that plugins read by name."""


class Settings:
    def __init__(self, values: dict[str, str]) -> None:
        self._values = {name.lower(): value for name, value in values.items()}

    # expect: ok
    def __getitem__(self, name: str) -> str:
        return self._values[name.lower()]

    # expect: ok
    def __delitem__(self, name: str) -> None:
        del self._values[name.lower()]

    # expect: abort key
    # witness: Settings({}).unset("theme")
    def unset(self, name: str) -> None:
        """Forgets a setting."""
        del self._values[name.lower()]

    # expect: ok
    def number(self, name: str) -> int:
        """A setting read as a whole number.

        Raises
        ------
        KeyError
            If there is no such setting.
        ValueError
            If it is not a number.
        """
        return int(self[name])

    # expect: abort value
    # witness: Settings({"port": "http"}).port()
    def port(self) -> int:
        """The port to listen on.

        Raises
        ------
        KeyError
            If none is set.
        """
        return int(self["port"])


# expect: ok
def workers(settings: Settings) -> int:
    try:
        return settings.number("workers")
    except (KeyError, ValueError):
        return 1
