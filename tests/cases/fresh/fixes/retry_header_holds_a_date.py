"""How long a feed reader waits before it asks a busy server again."""
from __future__ import annotations

import contextlib
from typing import Mapping


class Reply:
    def __init__(self, status: int, headers: Mapping[str, str] | None = None) -> None:
        self.status = status
        self.headers = dict(headers or {})

    @property
    def busy(self) -> bool:
        return self.status in (429, 503)


class Backoff:
    CEILING = 600

    def __init__(self, base: int = 2) -> None:
        self.base = base

    # expect: abort value
    # witness: Backoff().delay(Reply(503, {"Retry-After": "Fri, 01 May"}), 1)
    def delay(self, reply: Reply, attempt: int) -> int:
        seconds = self.base * attempt
        if reply.busy and (hint := reply.headers.get("Retry-After")):
            seconds = max(seconds, int(hint))
        return min(seconds, self.CEILING)

    # expect: ok
    def delay_fixed(self, reply: Reply, attempt: int) -> int:
        seconds = self.base * attempt
        if reply.busy and (hint := reply.headers.get("Retry-After")):
            with contextlib.suppress(ValueError):
                seconds = max(seconds, int(hint))
        return min(seconds, self.CEILING)
