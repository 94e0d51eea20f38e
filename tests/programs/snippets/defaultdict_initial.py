from collections import defaultdict

print(defaultdict(int, {"a": 1}))
