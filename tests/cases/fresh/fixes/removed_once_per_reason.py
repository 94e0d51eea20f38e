"""Weeds a mailing list before a newsletter goes out."""
import logging
from typing import Collection, Iterator, List

_log = logging.getLogger("newsletter")


def objections(address: str, bounced: Collection[str]) -> Iterator[str]:
    if "@" not in address:
        yield "not an address"
    if address in bounced:
        yield "bounced before"


# expect: abort value
# witness: recipients(["nobody"], ["nobody"])
def recipients(subscribers: List[str], bounced: Collection[str] = ()) -> List[str]:
    keep = list(subscribers)
    for address in subscribers:
        for reason in objections(address, bounced):
            _log.info("leaving out %s: %s", address, reason)
            keep.remove(address)
    return sorted(keep, key=str.lower)


# expect: ok
def recipients_fixed(subscribers: List[str], bounced: Collection[str] = ()) -> List[str]:
    keep = list(subscribers)
    for address in subscribers:
        for reason in objections(address, bounced):
            _log.info("leaving out %s: %s", address, reason)
            if address in keep:
                keep.remove(address)
    return sorted(keep, key=str.lower)
