def f():
    pass


print(f in {f})
