import itertools

n = itertools.count(1).__next__
print(n())
