# bytes, math and the builtins: short input, domains, getattr with a literal name, and filter.
"""Decoding frames from a weather balloon's radio."""

import math


class Fix:
    def __init__(self, latitude: int, longitude: int) -> None:
        self.latitude = latitude
        self.longitude = longitude


class FixWithHeight:
    def __init__(self, latitude: int, longitude: int, metres: int) -> None:
        self.latitude = latitude
        self.longitude = longitude
        self.metres = metres


# expect: ok
def frame_kind(frame: bytes) -> int | None:
    if len(frame) < 3 or not frame.startswith(b"$$"):
        return None
    return frame[2] & 0x0F


# expect: abort index
# witness: frame_length(b"$$")
def frame_length(frame: bytes) -> int | None:
    if not frame.startswith(b"$$"):
        return None
    return frame[2] >> 4


# expect: ok
def with_checksum(payload: bytes) -> bytes:
    return payload + bytes([sum(payload) % 256])


# expect: abort value
# witness: with_sequence_number(b"", 255)
def with_sequence_number(payload: bytes, previous: int) -> bytes:
    return bytes([previous % 256 + 1]) + payload


# expect: ok
def signal_decibels(power: int) -> float:
    if power < 1:
        return -math.inf
    return 10 * math.log10(power)


# expect: abort value
# witness: ground_distance(3, 5)
def ground_distance(line_of_sight: int, height: int) -> int:
    if line_of_sight < 0 or height < 0:
        return 0
    return math.isqrt(line_of_sight * line_of_sight - height * height)


# expect: ok
def height_label(fix: Fix | FixWithHeight) -> str:
    if hasattr(fix, "metres"):
        return f"{fix.metres} m"
    return "on the ground"


# expect: abort attribute
# witness: height_in_feet(Fix(51, 0))
def height_in_feet(fix: Fix | FixWithHeight) -> int:
    return getattr(fix, "metres") * 328 // 100


# expect: ok
def channel_letters(fields: list[str]) -> str:
    return "".join(field[0] for field in filter(None, fields))


# expect: abort string-index
# witness: unit_letters([" "])
def unit_letters(fields: list[str]) -> str:
    return "".join(field.strip()[-1] for field in filter(None, fields))
