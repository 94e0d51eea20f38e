"""Compresses a message with a Huffman code, stores it in a file and unpacks it."""

import heapq
import math
import os
import tempfile
from collections import Counter

MESSAGE = (
    "Wind south-west four or five, backing south later. Showers, then rain. "
    "Visibility good, becoming moderate or poor. Sea state slight; 12° at noon. "
) * 6


class Node:
    def __lt__(self, other):
        return (self.weight, self.lowest) < (other.weight, other.lowest)


class Leaf(Node):
    def __init__(self, byte, weight):
        self.lowest = byte
        self.weight = weight

    def codes(self, prefix):
        yield self.lowest, prefix

    def decode(self, bits):
        return self.lowest


class Branch(Node):
    def __init__(self, *children):
        self.children = children
        self.weight = sum(child.weight for child in children)
        self.lowest = min(child.lowest for child in children)

    def codes(self, prefix=""):
        for digit, child in zip("01", self.children):
            yield from child.codes(prefix + digit)

    def decode(self, bits):
        return self.children[next(bits)].decode(bits)


def build(counts):
    heap = [Leaf(*item) for item in counts.items()]
    heapq.heapify(heap)
    while len(heap) > 1:
        heapq.heappush(heap, Branch(heapq.heappop(heap), heapq.heappop(heap)))
    return heap[0]


def pack(data, path):
    counts = Counter(data)
    table = dict(build(counts).codes())
    bits = "".join(table[byte] for byte in data)
    with open(path, "wb") as out:
        out.write(bytes([len(counts)]))
        for byte, count in counts.items():
            out.write(bytes((byte, count >> 8, count & 255)))
        out.write(bytes(int(bits[i : i + 8].ljust(8, "0"), 2) for i in range(0, len(bits), 8)))
    for byte, count in counts.most_common(6):
        print("%-4r %4d %s" % (chr(byte), count, table[byte]))
    entropy = -sum(n / len(data) * math.log2(n / len(data)) for n in counts.values())
    print("%.3f bits a byte against an entropy of %.3f" % (len(bits) / len(data), entropy))


def unpack(path):
    with open(path, "rb") as source:
        counts = {}
        for _ in range(source.read(1)[0]):
            byte, high, low = source.read(3)
            counts[byte] = high << 8 | low
        bits = (byte >> shift & 1 for byte in source.read() for shift in range(7, -1, -1))
    tree = build(counts)
    data = bytearray()
    try:
        while len(data) < tree.weight:
            data.append(tree.decode(bits))
    except StopIteration:
        raise EOFError("archive ends after %d of %d bytes" % (len(data), tree.weight)) from None
    return data.decode()


with tempfile.TemporaryDirectory() as folder:
    archive = os.path.join(folder, "forecast.huf")
    pack(MESSAGE.encode(), archive)
    print(len(MESSAGE), "characters in", os.path.getsize(archive), "bytes; intact:", unpack(archive) == MESSAGE)
    with open(archive, "r+b") as damaged:
        damaged.truncate(300)
    try:
        unpack(archive)
    except EOFError as error:
        print("after a bad download:", error)
