"""Options and counters for exporting photographs."""

DEFAULTS = {"width": 1024, "height": 768, "quality": 85}


# expect: ok
def pixels(overrides: dict[str, int]) -> int:
    options = {**DEFAULTS, **overrides}
    return options["width"] * options["height"]


# expect: abort key
# witness: print_width({})
def print_width(overrides: dict[str, int]) -> int:
    options = {**DEFAULTS, **overrides}
    return options["width"] * 25 // max(options["dpi"], 1)


# expect: ok
def describe(lossless: bool) -> str:
    options = dict(DEFAULTS)
    if lossless:
        options["quality"] = 100
    return f"{options['width']} px at {options['quality']}%"


# expect: abort key
# witness: describe_preview(True)
def describe_preview(lossless: bool) -> str:
    options = dict(DEFAULTS)
    if lossless:
        del options["quality"]
    return f"{options['width'] // 4} px at {options['quality']}%"


class ExportStats:
    def __init__(self) -> None:
        self._counts = {"written": 0, "skipped": 0, "bytes": 0}

    def reset(self) -> None:
        for name in self._counts:
            self._counts[name] = 0

    # expect: ok
    def note(self, size: int) -> None:
        self._counts["written" if size else "skipped"] += 1
        self._counts["bytes"] += size


class ImportStats:
    def __init__(self) -> None:
        self._counts = {"read": 0, "skipped": 0, "bytes": 0}

    def reset(self) -> None:
        self._counts = {"read": 0, "bytes": 0}

    # expect: abort key
    # witness: stats = ImportStats(); stats.reset(); stats.note(0)
    def note(self, size: int) -> None:
        self._counts["read" if size else "skipped"] += 1
        self._counts["bytes"] += size
