"""Wraps a simulated, unreliable price service in retries and a circuit breaker."""

import functools
import random
import sys


class Unavailable(Exception):
    pass


class CircuitOpen(Exception):
    pass


class Clock:
    now = 0.0

    @classmethod
    def wait(cls, seconds):
        cls.now += seconds


def retry(times, on=(Unavailable,), delay=0.5):
    def decorate(function):
        @functools.wraps(function)
        def wrapper(*args, **kwargs):
            for attempt in range(times):
                try:
                    return function(*args, **kwargs)
                except on as error:
                    if attempt == times - 1:
                        raise
                    print("retrying %s: %s" % (function.__name__, error), file=sys.stderr)
                    Clock.wait(delay * 2**attempt)

        return wrapper

    return decorate


class Breaker:
    def __init__(self, limit, pause):
        self.limit = limit
        self.pause = pause
        self.failures = 0
        self.opened_at = None

    def __enter__(self):
        if self.opened_at is not None and Clock.now < self.opened_at + self.pause:
            raise CircuitOpen("%.1f s to go" % (self.opened_at + self.pause - Clock.now))
        return self

    def __exit__(self, kind, error, trace):
        if kind is None:
            self.failures, self.opened_at = 0, None
        elif issubclass(kind, Unavailable):
            self.failures += 1
            if self.failures >= self.limit:
                self.opened_at = Clock.now
        return False


PRICES = {"tea": 3.2, "rice": 1.85, "oil": 6.4}


@retry(3, delay=0.25)
def quote(item, quantity=1, *, discount=0.0):
    """Asks the supplier for a price."""
    if 5 < Clock.now < 12 or random.random() < 0.3:
        raise Unavailable("busy")
    return round(PRICES[item] * quantity * (1 - discount), 2)


def main():
    random.seed(503)
    print(quote.__name__, "-", quote.__doc__)
    breaker = Breaker(limit=2, pause=4)
    outcomes = {}
    for number in range(1, 19):
        item = random.choice([*PRICES, "salt"])
        options = {"discount": 0.1} if number % 3 == 0 else {}
        try:
            with breaker:
                price = quote(item, number, **options)
        except (Unavailable, CircuitOpen, LookupError) as error:
            outcome, detail = type(error).__name__, str(error)
        else:
            outcome, detail = "ok", str(price)
        outcomes[outcome] = outcomes.get(outcome, 0) + 1
        print("{:6.2f} {:>2} x {:<5}{:<12}{}".format(Clock.now, number, item, outcome, detail))
        Clock.wait(1)
    print(outcomes)


if __name__ == "__main__":
    main()
