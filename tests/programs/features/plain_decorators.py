import functools

COMMANDS = {}


def command(func):
    COMMANDS[func.__name__] = func
    return func


def traced(func):
    @functools.wraps(func)
    def wrapper(*args, **kwargs):
        wrapper.calls += 1
        result = func(*args, **kwargs)
        print(f"{func.__name__}{args} {kwargs} -> {result!r}")
        return result

    wrapper.calls = 0
    return wrapper


@command
@traced
def gcd(a, b):
    """Greatest common divisor."""
    return a if b == 0 else gcd(b, a % b)


@command
@traced
def pad(a, b, fill="0"):
    return str(a).rjust(b, fill)


print(list(COMMANDS), gcd.__doc__)
for action in COMMANDS.values():
    action(18, 4)
pad("x", 3, fill=".")
print(gcd.calls, pad.calls, traced(len)("four"))
