"""Parts on the shelves of a repair shop."""
from dataclasses import dataclass, field


@dataclass
class StockRoom:
    _levels: dict[str, int] = field(default_factory=dict, init=False)

    def _ensure(self, part: str) -> None:
        if part not in self._levels:
            self._levels[part] = 0

    # expect: ok
    def _adjust(self, part: str, change: int) -> int:
        self._levels[part] += change
        return self._levels[part]

    # expect: ok
    def receive(self, part: str, count: int) -> int:
        self._ensure(part)
        return self._adjust(part, count)

    # expect: ok
    def issue(self, part: str) -> int:
        if self._levels.get(part, 0) < 1:
            return 0
        return self._adjust(part, -1)


@dataclass
class VanStock:
    _levels: dict[str, int] = field(default_factory=dict, init=False)

    def _adjust(self, part: str, change: int) -> int:
        self._levels[part] += change
        return self._levels[part]

    # expect: ok
    def receive(self, part: str, count: int) -> int:
        self._levels.setdefault(part, 0)
        return self._adjust(part, count)

    # expect: abort key
    # witness: VanStock().issue("fuse", 0)
    def issue(self, part: str, count: int) -> int:
        if self._levels.get(part, 0) < count:
            return 0
        return self._adjust(part, -count)

    # expect: abort key
    # witness: van = VanStock(); van.receive("fuse", 1); van.swap("fuse", "relay")
    def swap(self, old: str, new: str) -> None:
        if old in self._levels:
            self._adjust(old, -1)
            self._adjust(new, 1)
