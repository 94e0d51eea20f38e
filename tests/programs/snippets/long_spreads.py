import math

rows = [[i, i + 1] for i in range(9)]
numbers = [6 * i + 6 for i in range(9)]
sets = [{1, i} for i in range(9)]


def keep(items):
    return list(items)


def add(*terms: int) -> int:
    return sum(terms)


print(keep(zip(*rows)), keep(zip(*rows, strict=True)), keep(zip(*rows[:0])))
print(list(zip(numbers, *rows)), list(zip(*rows, numbers)), keep(zip("ab", *rows)))
print(keep(map(list, zip(*rows))), list(map(add, *rows)), keep(map(add, numbers, *rows)))
print(sorted(set.union(*sets)), set.intersection(*sets), set.union(*sets[:1]) is sets[0])
print(math.gcd(*numbers), math.gcd(-4, *numbers), math.lcm(*numbers), round(math.hypot(*numbers), 5))
print(math.gcd(*numbers[:0]), math.lcm(*numbers[:0]), math.hypot(*numbers[:0]))
for uneven in ([[1], []], rows + [[1]], rows + [[1, 2, 3]]):
    try:
        for column in zip(*uneven, strict=True):
            print(column)
    except ValueError as error:
        print(error)
try:
    set.intersection(*sets[:0])
except TypeError as error:
    print(error)
