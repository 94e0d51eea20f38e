from collections import Counter

print(+Counter("a"))
