import math
from functools import cached_property


class Sample:
    def __init__(self, values):
        self.values = list(values)

    @cached_property
    def mean(self):
        print("computing mean")
        return sum(self.values) / len(self.values)

    @cached_property
    def deviation(self):
        print("computing deviation")
        return math.sqrt(sum((v - self.mean) ** 2 for v in self.values) / len(self.values))

    def add(self, value):
        self.values.append(value)
        del self.mean
        del self.deviation


def main():
    a, b = Sample([2, 4, 4, 4, 5, 5, 7, 9]), Sample(range(5))
    print(a.deviation, a.mean, a.deviation)
    print(b.mean)
    a.add(14)
    print(a.mean, round(a.deviation, 4))
    b.values.append(100)
    print("stale:", b.mean)
    b.mean = 0.0
    print("overridden:", b.mean, round(b.deviation, 2))


main()
