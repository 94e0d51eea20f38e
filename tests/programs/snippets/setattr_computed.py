class A:
    def __init__(self):
        self.x = 1


a = A()
for n in ["x"]:
    setattr(a, n, 5)
print(a.x)
