import logging
from typing import TextIO


def header(handle: TextIO, is_strict: bool) -> str:
    logging.debug("header")
    if is_strict:
        with handle:
            return handle.read()
    return handle.readlines()[0]
