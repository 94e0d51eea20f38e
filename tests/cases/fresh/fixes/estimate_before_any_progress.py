"""The line of text under an upload's progress bar."""
from __future__ import annotations

from dataclasses import dataclass
from enum import Enum


class Phase(Enum):
    QUEUED = "queued"
    SENDING = "sending"
    DONE = "done"


@dataclass
class Upload:
    name: str
    size: int | None
    sent: int = 0
    resumed_at: int = 0
    phase: Phase = Phase.SENDING

    @property
    def fresh_bytes(self) -> int:
        return self.sent - self.resumed_at


def clock(seconds: int) -> str:
    minutes, seconds = divmod(max(seconds, 0), 60)
    return "{}:{:02d}".format(minutes, seconds)


# expect: abort division-by-zero
# witness: caption(Upload("a.iso", 90, sent=40, resumed_at=40), 1)
def caption(upload: Upload, elapsed: int) -> str:
    parts = [upload.name, upload.phase.value]
    if upload.phase is Phase.SENDING and upload.size and upload.sent > 0:
        parts.append(f"{100 * upload.sent // upload.size}%")
        parts.append(clock((upload.size - upload.sent) * elapsed // upload.fresh_bytes))
    return " | ".join(parts)


# expect: ok
def caption_fixed(upload: Upload, elapsed: int) -> str:
    parts = [upload.name, upload.phase.value]
    if upload.phase is Phase.SENDING and upload.size and upload.sent > upload.resumed_at:
        parts.append(f"{100 * upload.sent // upload.size}%")
        parts.append(clock((upload.size - upload.sent) * elapsed // upload.fresh_bytes))
    return " | ".join(parts)
