t = ("a", "b")
try:
    t.index("z")
except ValueError:
    print("no")
