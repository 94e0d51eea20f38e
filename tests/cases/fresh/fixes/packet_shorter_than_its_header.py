"""Decodes the notifications of a heart-rate strap."""
from enum import IntFlag
from typing import NamedTuple, Optional


class Flags(IntFlag):
    WIDE = 1
    CONTACT = 2


class Beat(NamedTuple):
    per_minute: int
    on_skin: bool


class Strap:
    def __init__(self) -> None:
        self.dropped = 0

    # expect: abort index
    # witness: Strap().decode(b"\x01\x48")
    def decode(self, packet: bytes) -> Optional[Beat]:
        if len(packet) < 2:
            self.dropped += 1
            return None
        flags, rate = packet[0], packet[1]
        if flags & Flags.WIDE:
            rate |= packet[2] << 8
        return Beat(rate, bool(flags & Flags.CONTACT))

    # expect: ok
    def decode_fixed(self, packet: bytes) -> Optional[Beat]:
        if len(packet) < 2:
            self.dropped += 1
            return None
        flags, rate = packet[0], packet[1]
        if flags & Flags.WIDE:
            if len(packet) < 3:
                self.dropped += 1
                return None
            rate |= packet[2] << 8
        return Beat(rate, bool(flags & Flags.CONTACT))
