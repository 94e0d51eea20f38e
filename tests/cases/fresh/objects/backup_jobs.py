# Outside calls: logging, warnings, the clock, paths, callbacks, and what they may and may not change.
"""Planning and reporting on nightly backups."""

import logging
import os
import time
import warnings
from collections.abc import Callable
from pathlib import Path

log = logging.getLogger(__name__)


# expect: ok
def mean_size(sizes: list[int]) -> int:
    log.debug("averaging %d archives", len(sizes))
    return sum(sizes) // len(sizes) if sizes else 0


# expect: abort division-by-zero
# witness: mean_duration([])
def mean_duration(seconds: list[int]) -> int:
    log.debug("averaging %d runs", len(seconds))
    return sum(seconds) // len(seconds)


# expect: ok
def chunk_count(total: int, chunk: int) -> int:
    if chunk <= 0:
        warnings.warn("the chunk size must be positive", stacklevel=2)
        chunk = 4096
    return (total + chunk - 1) // chunk


# expect: abort division-by-zero
# witness: volume_count(10, 0)
def volume_count(total: int, volume: int) -> int:
    if volume <= 0:
        warnings.warn("the volume size must be positive", stacklevel=2)
    return (total + volume - 1) // volume


# expect: ok
def bytes_per_second(copied: int, started: int) -> int:
    elapsed = time.monotonic_ns() - started
    return copied * 1_000_000_000 // max(elapsed, 1)


# expect: ok
def workers_share(jobs: int) -> int:
    return jobs // (os.cpu_count() or 1)


# expect: ok
def first_line(manifest: Path) -> str:
    lines = manifest.read_text().splitlines()
    return lines[0] if lines else ""


# expect: ok
def newest(stamps: tuple[int, ...], notify: Callable[[str], None]) -> int:
    if not stamps:
        notify("there are no backups")
        return 0
    notify("found a backup")
    return stamps[-1]


# expect: abort index
# witness: oldest((), lambda message: None)
def oldest(stamps: tuple[int, ...], notify: Callable[[str], None]) -> int:
    if not stamps:
        notify("there are no backups")
    return stamps[0]


# expect: ok
def first_target(host: str, resolve: Callable[[str], str]) -> str:
    targets = [host]
    targets.append(resolve(host))
    log.info("resolved %s", host)
    return targets[1]


# expect: abort index
# witness: fallback_target("nas")
def fallback_target(host: str) -> str:
    targets = [host]
    if host.endswith(".local"):
        targets.append(host[:-6])
    log.info("falling back from %s", host)
    return targets[1]


# expect: ok
def retention_days(tier: str) -> int:
    days = {"daily": 7, "weekly": 35}
    if tier not in days:
        logging.warning("unknown tier %s", tier)
        return 0
    return days[tier]


# expect: abort key
# witness: copies_kept("monthly")
def copies_kept(tier: str) -> int:
    copies = {"daily": 7, "weekly": 5}
    if tier not in copies:
        logging.warning("unknown tier %s", tier)
    return copies[tier]
