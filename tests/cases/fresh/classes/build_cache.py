"""A cache of compiled artefacts."""

import hashlib
import json
import logging
import os.path
import sys
from collections.abc import Callable
from typing import TextIO

logger = logging.getLogger("cache")
BUCKETS = ("hot", "warm", "cold")


# expect: ok
def bucket_of(source: bytes) -> str:
    number = int.from_bytes(hashlib.sha256(source).digest(), "big")
    return BUCKETS[number % len(BUCKETS)]


# expect: abort index
# witness: bucket_for_age(90)
def bucket_for_age(days: int) -> str:
    logger.info("placing an entry of age %s", days)
    return BUCKETS[min(max(days, 0) // 30, len(BUCKETS))]


# expect: ok
def extension(path: str) -> str:
    _, suffix = os.path.splitext(path)
    return suffix[1:]


# expect: abort value
# witness: stored_version("")
def stored_version(text: str) -> int:
    document = json.loads(text)
    return 1000 // document if isinstance(document, int) and document != 0 else 0


# expect: ok
def write_ratio(out: TextIO, hits: int, misses: int) -> None:
    lookups = hits + misses
    if lookups == 0:
        out.write("no lookups\n")
        return
    out.write("hit rate: ")
    out.write("high\n" if 100 * hits // lookups > 80 else "low\n")


# expect: abort division-by-zero
# witness: log_ratio(0, 0)
def log_ratio(hits: int, misses: int) -> None:
    if hits + misses == 0:
        logger.warning("no lookups")
    logger.info("hit rate %d", 100 * hits // (hits + misses))


class Store:
    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.entries: dict[str, bytes] = {}
        self.log = logging.getLogger("cache.store")

    # expect: ok
    def evict(self, key: str) -> None:
        self.log.debug("evicting %s", key)
        if key in self.entries:
            del self.entries[key]

    # expect: abort key
    # witness: Store(1).invalidate("a")
    def invalidate(self, key: str) -> None:
        self.log.debug("invalidating %s", key)
        del self.entries[key]

    # expect: ok
    def fetch(self, key: str, compile_it: Callable[[str], bytes]) -> bytes:
        if key not in self.entries:
            self.entries[key] = compile_it(key)
        return self.entries[key]

    # expect: abort key
    # witness: Store(0).fetch_if_room("a", lambda key: b"")
    def fetch_if_room(self, key: str, compile_it: Callable[[str], bytes]) -> bytes:
        if key not in self.entries and len(self.entries) < self.capacity:
            self.entries[key] = compile_it(key)
        return self.entries[key]


# expect: ok
def slots_for(budget: int, sample: str) -> int:
    size = sys.getsizeof(sample)
    return budget // size if size else budget


# expect: abort value
# witness: largest({})
def largest(sizes: dict[str, int]) -> int:
    logger.debug("scanning")
    return max(sizes.values())
