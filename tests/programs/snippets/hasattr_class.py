class A:
    x = 1


print(hasattr(A, "x"), getattr(A, "y", 0))
