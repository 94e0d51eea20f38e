class Part:
    def __str__(self):
        return "a part"

    def __repr__(self):
        return "Part()"


ROW = "%-8s|%5d|%9.2f|"
inventory = [("bolt", 120, 0.126), ("bracket", 7, 1234.5), ("shim", -3, 2)]
for row in inventory:
    print(ROW % row)
print("%05d %+d % d %x %#X %o %c%c" % (42, 42, 42, 255, 255, 8, 72, "i"))
print("%e %g %g %.0f %d%%" % (12345.678, 0.00001, 100.0, 2.5, 99.9))
print("%s %s %s %s" % (None, True, [1, "a"], {"k": 1.5}))
print("%s / %r / %10.3s / %r" % (Part(), Part(), "truncate", "it's"))
print("%(name)s is %(age)03d, %(name)r" % {"name": "Uma", "age": 7})
print("[%*d] [%-*s] [%.*f]" % (6, 42, 6, "ab", 3, 3.14159))
point = (3, 4)
print("point %s" % (point,), "x=%d y=%d" % point, "list %s" % [3, 4])
template = ", ".join(["%s"] * 3)
template %= tuple(name for name, _, _ in inventory)
print(template)
try:
    print(ROW % inventory[0][:2])
except TypeError as err:
    print(err)
