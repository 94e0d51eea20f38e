import os
import shutil
import tempfile

MAGIC = b"REC\x01"


def encode(number: int, name: str) -> bytes:
    data = name.encode("utf-8")
    return number.to_bytes(4, "big", signed=True) + bytes([len(data)]) + data


def main(folder: str) -> None:
    path = os.path.join(folder, "records.bin")
    with open(path, "wb") as out:
        out.write(MAGIC)
        for number, name in [(1, "one"), (-2, "naïve"), (70000, "")]:
            print(out.write(encode(number, name)), out.tell())
    with open(path, "rb") as source:
        print(source.read(4) == MAGIC)
        while head := source.read(5):
            print(int.from_bytes(head[:4], "big", signed=True), repr(source.read(head[4]).decode()))
    with open(path, "r+b") as patch:
        patch.seek(-5, os.SEEK_END)
        patch.truncate()
        patch.seek(0)
        header = bytearray(patch.read(4))
        header[3] += 1
        patch.seek(0)
        patch.write(header)
    with open(path, "rb") as source:
        for chunk in iter(lambda: source.read(10), b""):
            print(chunk.hex(), chunk, sum(chunk) % 256)


workdir = tempfile.mkdtemp()
try:
    main(workdir)
finally:
    shutil.rmtree(workdir)
