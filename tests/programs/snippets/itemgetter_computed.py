import operator


def f(rows, c):
    return sorted(rows, key=operator.itemgetter(c))


print(f([(1, 2), (2, 1)], 1))
