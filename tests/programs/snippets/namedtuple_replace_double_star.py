from collections import namedtuple

A = namedtuple("A", "x y")
print(A(1, 2)._replace(**{"x": 5}))
