class A:
    def __iter__(self):
        return [1].__iter__()


print(list(A()))
