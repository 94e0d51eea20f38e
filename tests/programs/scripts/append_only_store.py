"""A key-value store kept in an append-only binary file, with recovery and compaction."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from enum import IntEnum


class Kind(IntEnum):
    PUT = 1
    DELETE = 2


class Store:
    HEADER = 4

    def __init__(self, path: str) -> None:
        self.path = path
        self.index: dict[str, tuple[int, int]] = {}

    def __enter__(self) -> "Store":
        self.file = open(self.path, "r+b" if os.path.exists(self.path) else "w+b")
        good = 0
        while len(header := self.file.read(self.HEADER)) == self.HEADER:
            key_size, size = header[1], int.from_bytes(header[2:], "big")
            body = self.file.read(key_size + size)
            if len(body) < key_size + size:
                print(f"dropping a torn record at offset {good}")
                break
            self._note(Kind(header[0]), body[:key_size].decode(), size)
            good = self.file.tell()
        self.file.truncate(good)
        return self

    def __exit__(self, *failure: object) -> None:
        self.file.close()
        print(f"closed {os.path.basename(self.path)}: {len(self)} keys in {os.path.getsize(self.path)} bytes")

    def _note(self, kind: Kind, key: str, size: int) -> None:
        if kind is Kind.PUT:
            self.index[key] = (self.file.tell() - size, size)
        else:
            self.index.pop(key, None)

    def _append(self, kind: Kind, key: str, value: bytes = b"") -> None:
        name = key.encode()
        self.file.seek(0, os.SEEK_END)
        self.file.write(bytes([kind, len(name)]) + len(value).to_bytes(2, "big") + name + value)
        self._note(kind, key, len(value))

    def __setitem__(self, key: str, value: str) -> None:
        self._append(Kind.PUT, key, value.encode("utf-8"))

    def __getitem__(self, key: str) -> str:
        offset, size = self.index[key]
        self.file.seek(offset)
        return self.file.read(size).decode("utf-8")

    def __delitem__(self, key: str) -> None:
        if key not in self.index:
            raise KeyError(key)
        self._append(Kind.DELETE, key)

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self.index))

    def __len__(self) -> int:
        return len(self.index)


def main() -> None:
    folder = tempfile.mkdtemp()
    live, fresh = os.path.join(folder, "live.db"), os.path.join(folder, "fresh.db")
    try:
        with Store(live) as store:
            store["city"], store["theme"], store["visits"] = "Zürich", "dark", "0"
            for _ in range(40):
                store["visits"] = str(int(store["visits"]) + 3)
            del store["theme"]
        with open(live, "ab") as out:
            out.write(b"\x01\x04\x00\x20half-writ")
        with Store(live) as store, Store(fresh) as compact:
            print(store.index, "theme" in store)
            for key in store:
                compact[key] = store[key]
        os.rename(fresh, live)
        with open(live, "rb") as source:
            print(source.read())
        try:
            with Store(live) as store:
                print({key: store[key] for key in store})
                del store["theme"]
        except KeyError as error:
            print("already gone:", error)
    finally:
        shutil.rmtree(folder)


if __name__ == "__main__":
    main()
