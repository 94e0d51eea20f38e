"""A small logging library with levels, bound context and files that rotate by size."""

import copy
import os
import sys
import tempfile
from collections import deque
from enum import IntEnum
from typing import NamedTuple, TextIO


class Level(IntEnum):
    DEBUG = 10
    INFO = 20
    WARNING = 30
    ERROR = 40


class Record(NamedTuple):
    level: Level
    message: str
    context: str


class Handler:
    layout = "%(level)-7s %(message)s%(context)s"

    def __init__(self, threshold: Level) -> None:
        self.threshold = threshold

    def handle(self, record: Record) -> None:
        if record.level >= self.threshold:
            self.emit(self.layout % {**record._asdict(), "level": record.level.name})

    def emit(self, line: str) -> None:
        print(line, file=sys.stderr)


class Recent(Handler):
    layout = "%(level).1s %(message)s"

    def __init__(self, size: int) -> None:
        super().__init__(Level.DEBUG)
        self.lines: deque[str] = deque(maxlen=size)

    def emit(self, line: str) -> None:
        self.lines.append(line)


class RotatingFile(Handler):
    def __init__(self, path: str, *, limit: int, backups: int = 2) -> None:
        super().__init__(Level.INFO)
        self.names = [path] + [f"{path}.{n}" for n in range(1, backups + 1)]
        self.limit = limit
        self.stream: TextIO = open(path, "a")

    def emit(self, line: str) -> None:
        self.stream.flush()
        if os.path.getsize(self.names[0]) + len(line) >= self.limit:
            self.stream.close()
            for newer, older in reversed(list(zip(self.names, self.names[1:]))):
                if os.path.exists(newer):
                    os.replace(newer, older)
            self.stream = open(self.names[0], "w")
        self.stream.write(line + "\n")


class Logger:
    def __init__(self, *handlers: Handler) -> None:
        self.handlers = handlers
        self.context = ""

    def bind(self, **fields: object) -> "Logger":
        child = copy.copy(self)
        child.context += "".join(f" {key}={value!r}" for key, value in fields.items())
        return child

    def __call__(self, level: Level, template: str, *args: object) -> None:
        record = Record(level, template % args, self.context)
        for handler in self.handlers:
            handler.handle(record)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        disk, recent = RotatingFile(os.path.join(folder, "import.log"), limit=220), Recent(4)
        log = Logger(disk, recent, Handler(Level.ERROR)).bind(job="meters")
        try:
            for row, text in enumerate("120 135 x 161 158 190 204 - 233 260 281 270 305".split(), 1):
                here = log.bind(row=row)
                here(Level.DEBUG, "raw %r", text)
                try:
                    reading = int(text)
                except ValueError as error:
                    here(Level.ERROR, "%s", error)
                    continue
                here(Level.WARNING if reading > 275 else Level.INFO, "%05d kWh, %.1f%% of cap", reading, reading / 3)
        finally:
            disk.stream.close()
        for name in sorted(os.listdir(folder), reverse=True):
            with open(os.path.join(folder, name)) as source:
                lines = source.readlines()
            print(f"--- {name}, {len(lines)} lines")
            sys.stdout.writelines(lines)
    print(recent.lines)


if __name__ == "__main__":
    main()
