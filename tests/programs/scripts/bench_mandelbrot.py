"""The Mandelbrot benchmark: writes a packed bitmap file, then previews it as text."""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class View:
    name: str
    x: float
    y: float
    span: float
    limit: int = 50


def escapes(cr: float, ci: float, limit: int) -> bool:
    zr = zi = 0.0
    for _ in range(limit):
        zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
        if zr * zr + zi * zi > 4.0:
            return True
    return False


def packed_rows(view: View, size: int) -> Iterator[bytes]:
    step = view.span / size
    for row in range(size):
        ci = view.y + (row - size / 2) * step
        line = bytearray(size // 8)
        for column in range(size):
            if not escapes(view.x + (column - size / 2) * step, ci, view.limit):
                line[column >> 3] |= 0x80 >> (column & 7)
        yield bytes(line)


def preview(path: str) -> None:
    with open(path, "rb") as source:
        magic = source.readline().strip()
        width, height = map(int, source.readline().split())
        pixels = source.read()
    checksum = 0
    for byte in pixels:
        checksum = (checksum * 31 + byte) & 0xFFFFFFFF
    print(magic, width, height, f"inside {sum(b.bit_count() for b in pixels)} checksum {checksum:#010x}")
    stride = width // 8
    for row in range(0, height, 4):
        bits = "".join(f"{byte:08b}" for byte in pixels[row * stride : (row + 1) * stride])
        print(bits.replace("0", ".").replace("1", "#"))


def main() -> None:
    size = 64
    with tempfile.TemporaryDirectory() as folder:
        for view in [View("whole", -0.6, 0.0, 2.6), View("valley", -0.75, 0.15, 0.25, limit=60)]:
            path = os.path.join(folder, view.name + ".pbm")
            start = time.time()
            with open(path, "wb") as out:
                out.write(b"P4\n%d %d\n" % (size, size))
                out.writelines(packed_rows(view, size))
            print(f"{view.name} took {time.time() - start:.3f} s", file=sys.stderr)
            print(view)
            preview(path)


if __name__ == "__main__":
    main()
