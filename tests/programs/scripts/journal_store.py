"""Keeps keys and values in an append-only binary file, and recovers from a torn write."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import reduce
from operator import xor
from typing import BinaryIO, NamedTuple, Self


class Action(IntEnum):
    PUT = 1
    DELETE = 2


class TornRecord(Exception):
    def __init__(self, offset: int) -> None:
        super().__init__(f"damaged record at byte {offset}")
        self.offset = offset


class Record(NamedTuple):
    action: Action
    key: str
    value: str = ""

    def encode(self) -> bytes:
        body = f"{self.key}\0{self.value}".encode()
        return bytes([self.action, reduce(xor, body)]) + len(body).to_bytes(2, "big") + body


def records(source: BinaryIO) -> Iterator[Record]:
    offset = 0
    while header := source.read(4):
        size = int.from_bytes(header[2:], "big")
        body = source.read(size)
        if len(header) < 4 or len(body) < size or reduce(xor, body, 0) != header[1]:
            raise TornRecord(offset)
        key, value = body.decode("utf-8").split("\0")
        yield Record(Action(header[0]), key, value)
        offset = source.tell()


class Store:
    def __init__(self, path: str) -> None:
        self.path = path
        self.data: dict[str, str] = {}

    def __enter__(self) -> Self:
        try:
            with suppress(FileNotFoundError), open(self.path, "rb") as source:
                for record in records(source):
                    self.apply(record)
        except TornRecord as error:
            print("recovering:", error)
            with open(self.path, "r+b") as damaged:
                damaged.truncate(error.offset)
        self.journal = open(self.path, "ab")
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: object) -> None:
        self.journal.close()
        print(f"closed {os.path.basename(self.path)} at {os.path.getsize(self.path)} bytes: {self.data}")

    def apply(self, record: Record) -> None:
        if record.action is Action.PUT:
            self.data[record.key] = record.value
        else:
            del self.data[record.key]

    def __getitem__(self, key: str) -> str:
        return self.data[key]

    def __setitem__(self, key: str, value: str) -> None:
        self.commit(Record(Action.PUT, key, value))

    def commit(self, record: Record) -> None:
        self.apply(record)
        self.journal.write(record.encode())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, "trip.log")
        with Store(path) as store:
            for city in ["Porto", "Málaga", "Kraków"]:
                store["city"] = city
            store["nights"] = "4"
            store["car"] = "yes"
            store.commit(Record(Action.DELETE, "car"))
        with open(path, "ab") as out:
            out.write(Record(Action.PUT, "hotel", "Pod Różą").encode()[:-3])
        with Store(path) as store, Store(path + ".new") as compact:
            store["nights"] = str(int(store["nights"]) + 1)
            for key in sorted(store.data):
                compact[key] = store[key]
        os.replace(compact.path, path)
        with open(path, "rb") as source:
            print(next(records(source)))
            print("the rest:", source.read().hex(" "))
        print("files:", os.listdir(folder))


if __name__ == "__main__":
    main()
