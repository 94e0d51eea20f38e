# os.path and pathlib without the disk, and getattr, hasattr, filter, frozenset and hash.
"""Naming and tagging the files of a photo library."""

import os.path
from dataclasses import dataclass
from pathlib import PurePosixPath


@dataclass
class Photo:
    name: str
    width: int


@dataclass
class Clip:
    name: str
    seconds: int


# expect: ok
def sidecar(original: PurePosixPath) -> PurePosixPath | None:
    return original.with_suffix(".xmp") if original.name else None


# expect: abort value
# witness: converted(PurePosixPath("a.raw"), "jpg")
def converted(original: PurePosixPath, extension: str) -> PurePosixPath:
    if not original.name:
        return original
    return original.with_suffix(extension)


# expect: ok
def within_library(photo: PurePosixPath, root: PurePosixPath) -> PurePosixPath:
    return photo.relative_to(root) if photo.is_relative_to(root) else photo


# expect: abort index
# witness: year_folder(PurePosixPath("a.jpg"))
def year_folder(photo: PurePosixPath) -> str:
    return photo.parents[1].name if photo.suffix else ""


# expect: ok
def thumbnail_path(original: str) -> str:
    folder, name = os.path.split(original)
    return os.path.join(folder, ".thumbs", os.path.splitext(name)[0] + ".png")


# expect: abort string-index
# witness: is_hidden("holiday/")
def is_hidden(path: str) -> bool:
    return bool(path) and os.path.basename(path)[0] == "."


# expect: ok
def slide_duration(item: Photo | Clip) -> int:
    return item.seconds if hasattr(item, "seconds") else 5


# expect: abort division-by-zero
# witness: tiles_per_row(Clip("waves", 9), 800)
def tiles_per_row(item: Photo | Clip, screen: int) -> int:
    if isinstance(item, Photo) and item.width <= 0:
        return 1
    return screen // getattr(item, "width", 0)


# expect: ok
def album_colour(tags: list[str | None]) -> str:
    palette = ("red", "amber", "green", "blue")
    initials = frozenset(tag[0] for tag in filter(None, tags))
    return palette[hash(initials) % len(palette)]


# expect: abort value
# witness: leading_shared_tag(["sea"], ["snow"])
def leading_shared_tag(mine: list[str], yours: list[str]) -> str:
    if not mine or not yours:
        return ""
    return min(frozenset(mine) & frozenset(yours))
