"""Sorts a camera card's files into folders by their first bytes and drops duplicates."""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress

SIGNATURES = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpg", b"GIF8": "gif"}

CARD = {
    "beach.jpg": b"\xff\xd8\xff\xe0" + bytes(range(90)),
    "beach copy.jpg": b"\xff\xd8\xff\xe0" + bytes(range(90)),
    "chart.jpg": b"\x89PNG\r\n" + b"\x00\x07" * 40,
    "kitten.GIF": b"GIF89a" + bytes(25),
    "notes.txt": "buy film\nvisit Zoë\n".encode(),
    "tower.jpeg": b"\xff\xd8\xff\xe1" + b"stone" * 31,
}


@contextmanager
def scratch_folder() -> Iterator[str]:
    folder = tempfile.mkdtemp(prefix="photos-")
    try:
        yield folder
    finally:
        shutil.rmtree(folder)


def sniff(path: str) -> str | None:
    with open(path, "rb") as source:
        head = source.read(8)
    for signature, kind in SIGNATURES.items():
        if head.startswith(signature):
            return kind
    return None


def checksum(path: str) -> int:
    low, high = 1, 0
    with open(path, "rb") as source:
        while block := source.read(32):
            for byte in block:
                low = (low + byte) % 65521
                high = (high + low) % 65521
    return high << 16 | low


def file_away(card: str, album: str) -> Counter[str]:
    tally: Counter[str] = Counter()
    seen: dict[int, str] = {}
    with open(os.path.join(album, "index.txt"), "w", encoding="utf-8") as index:
        for name in sorted(os.listdir(card), key=lambda n: (len(n), n)):
            path = os.path.join(card, name)
            kind, digest = sniff(path), checksum(path)
            if kind is None:
                print("leaving", name)
            elif digest in seen:
                print(f"{name} repeats {seen[digest]}")
                os.remove(path)
            else:
                seen[digest] = name
                os.makedirs(os.path.join(album, kind), exist_ok=True)
                target = os.path.join(album, kind, os.path.splitext(name)[0] + "." + kind)
                shutil.move(path, target)
                index.write(f"{digest:08x} {os.path.relpath(target, album)}\n")
                tally[kind] += os.path.getsize(target)
    return tally


def main() -> None:
    with scratch_folder() as root:
        card, album = os.path.join(root, "card"), os.path.join(root, "album")
        os.mkdir(card)
        os.mkdir(album)
        for name, content in CARD.items():
            with open(os.path.join(card, name), "wb") as out:
                out.write(content)
        with suppress(FileNotFoundError):
            os.remove(os.path.join(card, "thumbs.db"))
        print("bytes by kind:", file_away(card, album).most_common())
        with open(os.path.join(album, "index.txt"), encoding="utf-8") as index:
            print(index.read(), end="")
        print("still on the card:", os.listdir(card))
    print("scratch folder gone:", not os.path.isdir(root))


if __name__ == "__main__":
    main()
