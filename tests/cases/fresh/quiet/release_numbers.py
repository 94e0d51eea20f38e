"""Version numbers and release channels of a desktop program."""

CHANNELS = {"stable": 28, "beta": 7, "nightly": 1}


# expect: ok
def parse_version(text: str) -> tuple[int, int, int]:
    """Reads MAJOR.MINOR.PATCH.

    :raises ValueError: on anything else.
    """
    major, minor, patch = text.lstrip("v").split(".")
    return int(major), int(minor), int(patch)


# expect: abort index
# witness: parse_series("3")
def parse_series(text: str) -> tuple[int, int]:
    """Reads MAJOR.MINOR.

    :raises ValueError: on anything else.
    """
    parts = text.lstrip("v").split(".")
    return int(parts[0]), int(parts[1])


# expect: ok
def valid_versions(tags: list[str]) -> list[tuple[int, int, int]]:
    found = []
    for tag in tags:
        try:
            found.append(parse_version(tag))
        except ValueError:
            continue
    return found


# expect: ok
def releases_per_year(channel: str) -> int:
    """How often a channel is published.

    Raises
    ------
    KeyError
        For a channel that does not exist.
    """
    return 365 // CHANNELS[channel]


# expect: abort key
# witness: download_budget("lts", 90)
def download_budget(channel: str, megabytes: int) -> int:
    """Megabytes a year that following a channel costs."""
    return megabytes * releases_per_year(channel or "stable")
