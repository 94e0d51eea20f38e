from collections import defaultdict

print(defaultdict(int) | {1: 2})
