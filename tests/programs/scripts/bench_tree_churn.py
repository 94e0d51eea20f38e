"""Benchmark: builds and drops many binary trees while one long-lived tree stays in memory."""

import sys
import time

MIN_DEPTH = 4


class Leaf:
    def check(self):
        return 1

    def mirrored(self):
        return self

    def labels(self):
        return iter(())


class Branch(Leaf):
    made = 0

    def __init__(self, label, left, right):
        Branch.made += 1
        self.label = label
        self.left = left
        self.right = right

    def check(self):
        return super().check() + self.left.check() + self.right.check()

    def mirrored(self):
        return Branch(self.label, self.right.mirrored(), self.left.mirrored())

    def labels(self):
        yield from self.left.labels()
        yield self.label
        yield from self.right.labels()


def build(depth, label=1):
    if depth == 0:
        return Leaf()
    return Branch(label, build(depth - 1, 2 * label), build(depth - 1, 2 * label + 1))


def run(max_depth):
    print("stretch tree of depth %d\t check: %d" % (max_depth + 1, build(max_depth + 1).check()))
    keeper = build(max_depth)
    for depth in range(MIN_DEPTH, max_depth + 1, 2):
        rounds = 1 << (max_depth - depth + MIN_DEPTH)
        total = 0
        for _ in range(rounds):
            total += build(depth).check()
        print("%d\t trees of depth %d\t check: %d" % (rounds, depth, total))
    digest = 0
    for label in keeper.mirrored().labels():
        digest = (digest * 31 + label) % 1000000007
    print("kept tree of depth %d\t check: %d\t digest: %d" % (max_depth, keeper.check(), digest))


def main():
    depth = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    start = time.time()
    run(depth)
    elapsed = time.time() - start
    print(Branch.made, "branches made")
    print("elapsed: %.3f s" % elapsed, file=sys.stderr)


if __name__ == "__main__":
    main()
