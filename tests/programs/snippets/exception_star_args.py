class E(Exception):
    def __init__(self, *a):
        super().__init__(*a)


print(E("a", 1))
