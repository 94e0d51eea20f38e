import random
import string

random.seed(2024)
print(random.random())
print([random.randint(1, 6) for _ in range(10)])
print(random.randrange(100), random.randrange(10, 20), random.randrange(0, 100, 5))
print(round(random.uniform(-1, 1), 6), random.getrandbits(20))
colours = ["red", "green", "blue"]
print(random.choice(colours), random.choice("xyz"), random.choice((1.5, 2.5)))
print(random.choices(colours, weights=[5, 1, 2], k=5))
print("".join(random.choices(string.ascii_lowercase + string.digits, k=10)))
print(random.sample(range(1, 50), 6), random.sample(colours, k=2))
deck = [rank + suit for suit in "SH" for rank in "AKQJ"]
random.shuffle(deck)
print(deck)
print(f"{random.gauss(100, 15):.4f} {random.normalvariate(0, 1):.4f}")
print(f"{random.expovariate(0.5):.4f} {random.triangular(0, 10, 2):.4f}")
random.seed(7)
first = [random.random() for _ in range(3)]
random.seed(7)
print(first == [random.random() for _ in range(3)])
try:
    random.choice([])
except IndexError as err:
    print(err)
