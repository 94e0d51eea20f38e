import sys
from typing import TextIO


def table(rows: list[tuple[str, int]], out: TextIO = sys.stdout) -> int:
    written = 0
    for label, value in rows:
        written += out.write(f"{label:<6}{'#' * value}\n")
    return written


def log(message: str, error: bool = False) -> None:
    print("E" if error else "I", message, sep=": ", file=sys.stderr if error else sys.stdout)


log("starting")
log("disk nearly full", error=True)
write = sys.stdout.write
for step in range(3):
    write(str(step))
    print(".", end="", flush=True)
write("\n")
count = table([("café", 3), ("tea", 5)])
table([("hidden", 1)], out=sys.stderr)
sys.stderr.write("warning: goes to stderr only\n")
sys.stdout.writelines(f"{word}\n" for word in ("alpha", "beta"))
sys.stdout.flush()
print(count, "characters", end="!\n")
sys.stdout.write("no final newline")
