"""A to-do list driven by commands on standard input; exits with 3 if any were wrong."""

import sys
from dataclasses import dataclass, field
from enum import Enum


class Priority(Enum):
    HIGH = 1
    NORMAL = 2
    LOW = 3


class UsageError(Exception):
    exit_code = 3


@dataclass
class Task:
    number: int
    text: str
    priority: Priority = Priority.NORMAL
    tags: set[str] = field(default_factory=set)
    done: bool = False

    def __str__(self) -> str:
        tags = "".join(" #" + tag for tag in sorted(self.tags))
        return f"[{'x' if self.done else ' '}] {self.number}. {self.text} ({self.priority.name.lower()}){tags}"


class Shell:
    prompt = "$ "

    def dispatch(self, line: str) -> None:
        name, *words = line.split()
        options = {key: value for key, _, value in (w[2:].partition("=") for w in words if w.startswith("--"))}
        handler = getattr(self, "do_" + name, None)
        if handler is None:
            raise UsageError(f"unknown command {name!r}")
        try:
            handler(*[word for word in words if not word.startswith("--")], **options)
        except (TypeError, KeyError, ValueError) as error:
            raise UsageError(f"bad arguments for {name}") from error


class TodoShell(Shell):
    prompt = "todo> "

    def __init__(self) -> None:
        self.tasks: dict[int, Task] = {}

    def do_add(self, *words: str, priority: str = "normal", tags: str = "") -> None:
        number = max(self.tasks, default=0) + 1
        self.tasks[number] = Task(number, " ".join(words), Priority[priority.upper()], set(tags.split(",")) - {""})

    def do_done(self, number: str) -> None:
        self.tasks[int(number)].done = True

    def do_purge(self) -> None:
        before = len(self.tasks)
        self.tasks = {number: task for number, task in self.tasks.items() if not task.done}
        print("removed", before - len(self.tasks))

    def do_list(self, tag: str | None = None) -> None:
        for task in sorted(self.tasks.values(), key=lambda t: (t.done, t.priority.value)):
            if tag is None or tag in task.tags:
                print(task)


def main() -> int:
    shell = TodoShell()
    status = 0
    for line in sys.stdin:
        if line.isspace():
            continue
        sys.stdout.write(shell.prompt + line)
        try:
            shell.dispatch(line)
        except UsageError as error:
            cause = error.__cause__
            print(f"error: {error}" + (f" ({type(cause).__name__})" if cause else ""))
            status = error.exit_code
    if status:
        print("some commands failed", file=sys.stderr)
    return status


if __name__ == "__main__":
    sys.exit(main())
