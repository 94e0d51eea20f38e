import random
import sys

sys.setrecursionlimit(5000)
for seed in [0, -7, 2**40 + 3, 1.5, -0.3, 1e300, "", "abc", "é" * 1500, b"\0\1"]:
    random.seed(seed)
    print(random.random(), random.randrange(10**12), random.gammavariate(0.4, 2), random.betavariate(2.5, 1))
print(hash(0.1), hash(-2.5e-30), hash(1e100), hash(2.0))

MISSING = object()


def lookup(table, key, default=MISSING):
    found = table.get(key, default)
    return "absent" if found is MISSING else found


rows = [[1], [1]]
print(lookup({}, "a"), lookup({"a": 1}, "a"), lookup({}, "a", None), MISSING == object(), id(rows[0]) == id(rows[1]))
