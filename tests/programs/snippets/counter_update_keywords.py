from collections import Counter

c = Counter("a")
c.update(a=2)
print(c)
