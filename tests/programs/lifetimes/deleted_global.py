def g():
    try:
        yield 1
    finally:
        print("fin")


i = g()
next(i)
del i
print("end")
