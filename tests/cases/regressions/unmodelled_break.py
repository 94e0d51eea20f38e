# Code after a loop counts, even when only a statement that is not modelled leads there. `first()` fails.

TABLE = [1]


# expect: unknown
def first() -> int:
    return TABLE[0]


while True:
    try:
        break
    except* ValueError:
        pass
TABLE.pop()
