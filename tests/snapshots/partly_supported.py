import logging
from typing import TextIO


def header(handle: TextIO, is_strict: bool) -> str:
    logging.debug("header")
    if is_strict:
        return handle.read(1j)
    return handle.readlines()[0]
