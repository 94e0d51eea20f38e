"""Takes numbered snapshots of a folder, lists what changed and keeps only the last two."""

import os
import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from contextlib import suppress


def write(root: str, name: str, text: str, mode: str = "w") -> None:
    path = os.path.join(root, *name.split("/"))
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(path, mode, encoding="utf-8") as out:
        out.write(text)


def contents(root: str) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for folder, subfolders, names in os.walk(root):
        subfolders.sort()
        for name in sorted(names):
            path = os.path.join(folder, name)
            with open(path, encoding="utf-8") as source:
                found[os.path.relpath(path, root)] = source.readlines()
    return found


def changes(old: dict[str, list[str]], new: dict[str, list[str]]) -> Iterator[str]:
    for name in sorted(old.keys() | new.keys()):
        if name not in old:
            yield f"+ {name}"
        elif name not in new:
            yield f"- {name}"
        elif old[name] != new[name]:
            yield "~ {} ({:+d} lines)".format(name, len(new[name]) - len(old[name]))


class Vault:
    keep = 2

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.snapshots: deque[str] = deque()
        self.taken = 0

    def snapshot(self, source: str) -> None:
        self.taken += 1
        target = os.path.join(self.folder, "snap-%03d" % self.taken)
        shutil.copytree(source, target)
        previous = contents(self.snapshots[-1]) if self.snapshots else {}
        print(os.path.basename(target) + ":", "; ".join(changes(previous, contents(target))) or "no changes")
        self.snapshots.append(target)
        while len(self.snapshots) > self.keep:
            shutil.rmtree(self.snapshots.popleft())

    def restore(self, name: str, destination: str) -> str:
        for snapshot in reversed(self.snapshots):
            with suppress(FileNotFoundError):
                shutil.copy(os.path.join(snapshot, name), destination)
                return os.path.basename(snapshot)
        raise FileNotFoundError(f"no snapshot holds {name}")


def main() -> None:
    root = tempfile.mkdtemp(suffix="-thesis")
    work = os.path.join(root, "work")
    vault = Vault(os.path.join(root, "vault"))
    try:
        write(work, "outline.txt", "intro\nmethod\n")
        write(work, "ideas.txt", "ask about moths\n")
        write(work, "chapters/one.txt", "It began with a lamp.\n")
        vault.snapshot(work)
        write(work, "outline.txt", "results\nthanks\n", mode="a")
        os.unlink(os.path.join(work, "ideas.txt"))
        vault.snapshot(work)
        os.rename(os.path.join(work, "chapters", "one.txt"), os.path.join(work, "chapters", "intro.txt"))
        os.remove(os.path.join(work, "outline.txt"))
        vault.snapshot(work)
        print("kept:", sorted(os.listdir(vault.folder)))
        for name in ["outline.txt", "ideas.txt"]:
            try:
                origin = vault.restore(name, work)
            except OSError as error:
                print("lost:", error)
            else:
                print(f"{name} restored from {origin}: {os.path.isfile(os.path.join(work, name))}")
        print(contents(work))
    finally:
        shutil.rmtree(root, ignore_errors=True)


if __name__ == "__main__":
    main()
