class D(dict):
    pass


print(dict(D(a=1)), {**D(a=1)})
