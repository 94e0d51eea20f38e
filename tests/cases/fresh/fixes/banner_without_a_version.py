"""Decides what a label printer can do from the banner it sends."""
import logging
import re
from typing import FrozenSet, Union

logger = logging.getLogger("labels.probe")
FIRMWARE = re.compile(r"fw[ /](\d{1,3})\.(\d{1,3})", re.IGNORECASE)
BASIC = frozenset({"text", "barcode"})


def _as_text(banner: Union[str, bytes]) -> str:
    if isinstance(banner, bytes):
        return banner.decode("ascii", errors="replace")
    return banner


# expect: abort none
# witness: features("LP-20 fw dev")
def features(banner: Union[str, bytes]) -> FrozenSet[str]:
    text = _as_text(banner).strip()
    if "fw" not in text.lower():
        logger.info("no firmware in %r", text)
        return BASIC
    major, minor = FIRMWARE.search(text).groups()
    if (int(major), int(minor)) >= (2, 4):
        return BASIC | {"qr"}
    return BASIC


# expect: ok
def features_fixed(banner: Union[str, bytes]) -> FrozenSet[str]:
    text = _as_text(banner).strip()
    if (found := FIRMWARE.search(text)) is None:
        logger.info("no firmware in %r", text)
        return BASIC
    major, minor = found.groups()
    if (int(major), int(minor)) >= (2, 4):
        return BASIC | {"qr"}
    return BASIC
