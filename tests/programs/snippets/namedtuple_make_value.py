from collections import namedtuple

A = namedtuple("A", "x y")
print(list(map(A._make, [(1, 2)])))
