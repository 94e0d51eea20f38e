# bytes, str, math and builtins: ranges of a byte, domains, computed powers and computed format specs.
"""Packets and signal figures of an amateur radio modem."""

import math


# expect: ok
def with_checksum(payload: bytes) -> bytes:
    return payload + bytes([sum(payload) % 256])


# expect: abort value
# witness: with_sequence(b"", 255)
def with_sequence(payload: bytes, previous: int) -> bytes:
    if not 0 <= previous <= 255:
        raise ValueError("not a sequence number")
    return bytes([previous + 1]) + payload


# expect: ok
def call_sign_field(call_sign: str) -> bytes:
    return call_sign.upper().encode("ascii", errors="replace")[:6].ljust(6)


# expect: abort value
# witness: station_field("é")
def station_field(name: str) -> bytes:
    if not name.isalnum():
        return b"NOCALL"
    return name.encode("ascii")


# expect: ok
def to_dbm(milliwatts: float) -> float:
    return 10 * math.log10(milliwatts) if milliwatts > 0 else -math.inf


# expect: abort value
# witness: signal_bars(float("nan"))
def signal_bars(dbm: float) -> int:
    if dbm < -120 or dbm > 0:
        return 0
    return math.floor((dbm + 120) / 24)


# expect: ok
def attenuation(stages: int) -> float:
    return 2 ** -max(0, min(stages, 30))


# expect: abort division-by-zero
# witness: path_gain(0, 2)
def path_gain(metres: int, falloff: int) -> float:
    if metres < 0 or not 2 <= falloff <= 4:
        raise ValueError("outside the model")
    return metres**-falloff


# expect: ok
def frequency_label(megahertz: float, digits: int) -> str:
    digits = min(max(digits, 0), 6)
    return f"{megahertz:.{digits}f} MHz"


# expect: abort value
# witness: offset_label(0.6, 0)
def offset_label(megahertz: float, digits: int) -> str:
    if not 0 <= digits <= 6:
        digits = 3
    return f"{megahertz:+.{digits - 1}f} MHz"
