"""A key-value store that survives crashes by replaying a write-ahead journal."""

import os
import tempfile
from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Optional, Self

Changes = dict[str, Optional[str]]


class StoreError(Exception):
    pass


class CorruptRecord(StoreError):
    def __init__(self, line_number: int) -> None:
        super().__init__("journal damaged at line {}".format(line_number))
        self.line_number = line_number


def checksum(body: str) -> str:
    total = sum(position * ord(char) for position, char in enumerate(body, 1))
    return format(total % 65521, "04x")


def encode(changes: Changes) -> str:
    body = "\t".join(key if value is None else key + "=" + value for key, value in changes.items())
    return "{} {}\n".format(checksum(body), body)


def replay(path: str) -> Iterator[Changes]:
    with open(path) as journal:
        for number, line in enumerate(journal, 1):
            stated, _, body = line.rstrip("\n").partition(" ")
            if stated != checksum(body):
                raise CorruptRecord(number)
            fields = (item.partition("=") for item in body.split("\t"))
            yield {key: value if equals else None for key, equals, value in fields}


class Store:
    def __init__(self, path: str) -> None:
        self.path = path
        self._data: ChainMap[str, Optional[str]] = ChainMap()

    def __enter__(self) -> Self:
        try:
            for changes in replay(self.path):
                self._data.update(changes)
        except FileNotFoundError:
            print("starting an empty store")
        except CorruptRecord as error:
            print("recovering:", error)
            self._compact()
        self._journal = open(self.path, "a")
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._journal.close()
        print("closed at {} bytes: {}".format(os.stat(self.path).st_size, dict(self.items())))

    def _compact(self) -> None:
        with open(self.path + ".new", "w") as fresh:
            fresh.writelines(encode({key: value}) for key, value in self.items())
        os.replace(self.path + ".new", self.path)

    def _write(self, changes: Changes) -> None:
        if len(self._data.maps) == 1:
            self._journal.write(encode(changes))
            self._journal.flush()
        self._data.update(changes)

    def __getitem__(self, key: str) -> str:
        value = self._data.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __setitem__(self, key: str, value: str) -> None:
        if "=" in key:
            raise StoreError("illegal key {!r}".format(key))
        self._write({key: value})

    def __delitem__(self, key: str) -> None:
        self._write({key: None})

    def items(self) -> list[tuple[str, str]]:
        return sorted((key, value) for key, value in self._data.items() if value is not None)

    @contextmanager
    def batch(self) -> Iterator[None]:
        pending: Changes = {}
        self._data = self._data.new_child(pending)
        try:
            yield
        finally:
            self._data = self._data.parents
        self._write(pending)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "journal")
        with Store(path) as store:
            store["theme"] = "dark"
            store["visits"] = "0"
            for _ in range(5):
                store["visits"] = str(int(store["visits"]) + 1)
            with store.batch():
                store["user"] = "mina"
                try:
                    with store.batch():
                        del store["theme"]
                        store["a=b"] = "c"
                except StoreError as error:
                    print("inner batch dropped:", error, "- theme is still", store["theme"])
        with open(path, "a") as journal:
            journal.write(encode({"user": "somebody else"})[:-6])
        with Store(path) as store:
            del store["visits"]
        with Store(path):
            print("oldest record:", next(replay(path)))
        print(os.listdir(folder))


if __name__ == "__main__":
    main()
