class V:
    def __gt__(self, o):
        return [False, True]


print(V() > 2)
