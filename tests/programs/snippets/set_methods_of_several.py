keys = {1, 2, 3}
print(sorted(keys.union({4}, [5])), sorted(keys.intersection({1, 2}, (2, 3))), sorted(keys.difference([1], [2])))
keys.update([7], [8])
keys.difference_update(n for n in range(3))
print(sorted(keys), sorted(set().union(*[{1}, {2}])), sorted(set.intersection(*[{1, 2}, {2}])))
print("x".maketrans("a", "b"))
