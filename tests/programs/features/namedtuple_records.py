from collections import namedtuple

Trade = namedtuple("Trade", "symbol shares price")
Range = namedtuple("Range", ["low", "high", "step"], defaults=[100, 1])

RAW = """\
ACME,10,12.5
BOLT,3,99.0
ACME,-4,13.25"""


def load(text):
    for line in text.splitlines():
        symbol, shares, price = line.split(",")
        yield Trade(symbol, int(shares), float(price))


trades = list(load(RAW))
for trade in trades:
    print("%-5s %4d @ %6.2f" % trade)
print(sum(t.shares * t.price for t in trades))
print(Trade._make(["CORE", 1, 5.0]), Range(5), list(range(*Range(0, step=30))))
print(Trade(**{**trades[0]._asdict(), "shares": 0}))
print(dict(zip(Trade._fields, zip(*trades))))
try:
    trades[0].price = 1.0
except AttributeError:
    print("immutable, so:", trades[0]._replace(price=1.0))
