# Paths, JSON, the environment and files: what fails on an argument, and what only on what comes from outside.
"""Settings and bookkeeping of a nightly backup."""

import json
import os
from pathlib import Path, PurePosixPath
from typing import TextIO


# expect: ok
def archive_format(source: str) -> str:
    suffixes = PurePosixPath(source).suffixes
    return suffixes[-1].lstrip(".") if suffixes else "raw"


# expect: abort value
# witness: name_in_archive("/etc/hosts")
def name_in_archive(source: str) -> str:
    path = PurePosixPath(source)
    return str(path.relative_to("/home") if path.is_absolute() else path)


# expect: ok
def is_hidden(source: str) -> bool:
    name = os.path.basename(source)
    return name != "" and name[0] == "."


# expect: abort string-index
# witness: is_editor_copy("notes/")
def is_editor_copy(source: str) -> bool:
    return source != "" and os.path.basename(source)[-1] == "~"


# expect: ok
def primary_target() -> str:
    return os.environ.get("BACKUP_TARGETS", "local").split(",")[0]


# expect: lead
def compressor() -> str:
    return os.environ.get("BACKUP_COMPRESS", "gzip -9").split()[0]


# expect: ok
def copies_kept(settings: Path) -> int:
    try:
        policy = json.loads(settings.read_text())
    except (OSError, ValueError):
        return 7
    if not isinstance(policy, dict):
        return 7
    copies = policy.get("copies")
    return copies if isinstance(copies, int) else 7


# expect: lead
def newest_snapshot(catalogue: Path) -> str:
    snapshots = json.loads(catalogue.read_text())
    if not isinstance(snapshots, list):
        return ""
    return str(snapshots[-1])


# expect: ok
def recorded_digests(listing: TextIO) -> dict[str, str]:
    digests = {}
    for line in listing:
        words = line.split()
        if len(words) == 2:
            digest, name = words
            digests[name] = digest
    return digests


# expect: lead
def running_process(lock_file: TextIO) -> int | None:
    text = lock_file.readline().strip()
    return int(text) if text else None
