class Wide:
    width = 4

KIND = Wide
ITEMS = iter([0])
sum(ITEMS)

def guarded() -> int:
    try:
        return [1][1]
    except IndexError:
        return 0
