class Polynomial:
    def __init__(self, *coefficients):
        self.coefficients = coefficients

    def __call__(self, x):
        result = 0
        for coefficient in self.coefficients:
            result = result * x + coefficient
        return result


class Throttle:
    def __init__(self, func, limit):
        self.func = func
        self.remaining = limit

    def __call__(self, value, fallback=None):
        if not self.remaining:
            return fallback
        self.remaining -= 1
        return self.func(value)


curve = Polynomial(1, -4, 3)
print(curve(0), curve(2.5), callable(curve))
print(list(map(curve, range(6))))
print(min(range(-5, 6), key=curve), list(filter(curve, range(5))))
limited = Throttle(curve, 2)
print(limited(10), limited(20), limited(30), limited(40, fallback="busy"))
value = 5
for step in (curve, Polynomial(-2, 1), abs, Throttle(str, 1)):
    value = step(value)
    print(repr(value))
