from collections.abc import Iterable

for v in [1, [1]]:
    print(isinstance(v, Iterable))
