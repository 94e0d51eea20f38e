l = ["3", "a"]
try:
    l.sort(key=int)
except ValueError:
    l.sort()
print(l)
