class L(list):
    pass


print([0] + L([1]))
