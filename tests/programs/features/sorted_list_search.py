import bisect
from bisect import bisect_left, bisect_right, insort


def grade(score, cutoffs=(60, 70, 80, 90)):
    return "FDCBA"[bisect.bisect(cutoffs, score)]


def longest_rising(values):
    tails = []
    for value in values:
        slot = bisect_left(tails, value)
        tails[slot : slot + 1] = [value]
    return len(tails)


print([grade(score) for score in (33, 60, 79.5, 90, 100)])
ordered = []
for value in (5, 1, 5, 9, 3, 5):
    insort(ordered, value)
print(ordered, bisect_left(ordered, 5), bisect_right(ordered, 5), bisect_left(ordered, 5, lo=3, hi=5))
print(longest_rising([3, 10, 2, 1, 20, 4, 6, 21, 7]))
names = sorted(["carl", "cara", "abe", "cat", "dora"])
print(names[bisect_left(names, "car") : bisect_left(names, "cas")])
rates = [(2001, 1.5), (2010, 2.25), (2020, 0.5)]
bisect.insort_left(rates, (2015, 1.0), key=lambda rate: rate[0])
for year in (2001, 2016, 2030):
    print(year, rates[bisect_right(rates, year, key=lambda rate: rate[0]) - 1])
print(bisect_left(range(1000), 5000, key=lambda n: n * n))
