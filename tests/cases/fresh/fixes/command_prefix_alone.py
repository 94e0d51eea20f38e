"""A chat bot picks the command out of a message."""
import logging
from typing import Dict, List, NamedTuple, Optional

log = logging.getLogger(__name__)


class Request(NamedTuple):
    command: str
    arguments: List[str]


class Bot:
    def __init__(self, prefix: str = "!", aliases: Optional[Dict[str, str]] = None) -> None:
        self.prefix = prefix
        self.aliases = dict(aliases or {})

    # expect: abort index
    # witness: Bot().read("! ")
    def read(self, message: str) -> Optional[Request]:
        if not message.startswith(self.prefix) or message == self.prefix:
            return None
        words = message[len(self.prefix) :].split()
        name = words[0].casefold()
        log.debug("command %s with %d arguments", name, len(words) - 1)
        return Request(self.aliases.get(name, name), words[1:])

    # expect: ok
    def read_fixed(self, message: str) -> Optional[Request]:
        if not message.startswith(self.prefix):
            return None
        words = message[len(self.prefix) :].split()
        if not words:
            return None
        name = words[0].casefold()
        log.debug("command %s with %d arguments", name, len(words) - 1)
        return Request(self.aliases.get(name, name), words[1:])
