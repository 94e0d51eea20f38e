d = {n: n for n in range(100000)}
small, total = {3, -1}, 0
for _ in range(20000):
    total += len(d.keys() & small) + len(small & d.keys())
print(total, sorted({1: 2}.keys() & {1, 2, 3}), sorted(d.items() & {(1, 1), (2, 3)}))
