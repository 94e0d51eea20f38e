from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

KB = 1024


def noisy(n: int) -> int:
    print("computed", n)
    return n


class Log:
    def __init__(self) -> None:
        self.lines: list[str] = []


@dataclass
class Config:
    size: int = 4 * KB
    limit: int | None = noisy(size + 1)
    log: Log = field(default=Log(), repr=False)
    ratio: float = KB // 2
    depth: int = field(default=noisy(2))


@dataclass
class Wide(Config):
    extra: int = noisy(3)


@dataclass
class Hooks:
    shared: Log = Log()
    scale: Callable[[int], int] = noisy


class Span(NamedTuple):
    start: int = noisy(4)


class Longer(Span):
    pass


print(Config.size, Wide.limit, Wide.extra, Config.ratio)
print(Config(), Wide(), Wide(1, None), Longer())
Wide().log.lines.append("from the subclass")
Hooks().shared.lines.append("from an instance")
print(Config().log.lines, Hooks.shared.lines, Hooks().scale(5))
