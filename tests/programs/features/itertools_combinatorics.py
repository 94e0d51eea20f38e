from itertools import chain, combinations, combinations_with_replacement, pairwise, permutations, product

DISTANCE = {"AB": 4, "AC": 9, "AD": 3, "BC": 2, "BD": 8, "CD": 7}


def length(route):
    return sum(DISTANCE["".join(sorted(leg))] for leg in pairwise(route))


def powerset(items):
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


best = min(permutations("ABCD"), key=length)
print(best, length(best))
print(["".join(pair) for pair in permutations("xyz", 2)])
for home, away in combinations(["Ants", "Bees", "Cats"], 2):
    print(home, "v", away)
print(list(powerset([1, 2, 3])))
print([c for c in combinations_with_replacement((1, 2, 5), 3) if sum(c) > 7])
print(sum(1 for dice in product(range(1, 7), repeat=3) if sum(dice) == 10))
grid = {"size": [1, 2], "mode": ["fast", "safe"]}
for values in product(*grid.values()):
    print(dict(zip(grid, values)))
print(list(combinations([1], 2)), list(product("ab", [])))
