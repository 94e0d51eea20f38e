from collections import Counter, defaultdict

d = defaultdict(Counter)
d[1]["x"] += 1
print(d)
