"""Programs that are safe for a reason that takes a proof, each with near twins that fail.

`[[right ~ wrong]]` marks where the twins differ, and `#small` and its like are constants as in `expressions.py`. `NAME`
is the program's name. Every program also takes the ints `k` and `m`, and `GATE` returns unless they open a narrow gate.
"""

SOURCES = """
def NAME(a: int) -> int:
    GATE
    if a > 0 and a % 3 != 0:
        assert a // -3 * -3 [[> ~ <]] a
    return a // -3
---
def NAME(a: int) -> int:
    GATE
    xs = [4, 5, 6]
    return xs[a % -3 [[+ 2 ~ - 2]] ] if a > 0 else 0
---
def NAME(a: int, b: int) -> int:
    GATE
    if a == 5 and -4 < b < -1:
        assert a // b * b [[> ~ <]] a
    return 0
---
def NAME(a: int, b: int) -> int:
    GATE
    if a > 0 and b < 0:
        assert a % b [[<= ~ >=]] 0
    return 0
---
def NAME(xs: list[int], ys: list[int]) -> int:
    GATE
    if xs and len(ys) > [[1 ~ 0]]:
        xs.pop()
        return ys[0]
    return 0
---
def NAME(p: Box, q: Box) -> int:
    GATE
    p.value = 3
    q.value = [[1 ~ 0]]
    return 12 // p.value
---
def NAME_drop(table: dict[int, int], key: int) -> None:
    if key in table:
        del table[key]

def NAME(d: dict[int, int], e: dict[int, int], a: int) -> int:
    GATE
    d[a] = #small
    NAME_drop(e, [[a + 1 ~ a]])
    return d[a]
---
def NAME(grid: list[list[int]]) -> int:
    GATE
    if len(grid) > 1 and grid[0] and grid[1]:
        grid[0][0] = 1
        grid[1][0] = [[2 ~ 0]]
        return 6 // grid[0][0]
    return 0
---
def NAME(xs: list[int], p: Box) -> int:
    GATE
    xs.append(#small)
    [[p.items = [] ~ p.items.clear()]]
    return xs[-1]
---
def NAME(seen: set[int], other: set[int], a: int) -> int:
    GATE
    seen.add(a)
    other.discard([[a - 1 ~ a]])
    seen.remove(a)
    return len(seen)
---
def NAME(a: int) -> int:
    GATE
    if a < 0:
        assert a >> #shift [[< 0 ~ < -1]]
        assert a & 7 [[== a % 8 ~ != 7]]
        assert ~a [[>= ~ >]] 0
    return a | #mask
---
def NAME(xs: list[int]) -> int:
    GATE
    total = 0
    for i in range([[1 ~ 0]], len(xs)):
        total += xs[len(xs) - i] - xs[ [[i - 1 ~ i + 1]] ]
    return total
---
def NAME(xs: list[int], a: int) -> int:
    GATE
    low, high = 0, len(xs) [[- 1 ~ - 0]]
    while low <= high:
        middle = (low + high) // 2
        if xs[middle] == a:
            return middle
        if xs[middle] < a:
            low = middle + 1
        else:
            high = middle - 1
    return -1
---
def NAME(xs: list[int], a: int) -> int:
    GATE
    for i in range(len(xs)):
        if xs[i] #compare a:
            found = i
            break
    else:
        [[return -1 ~ pass]]
    return xs[found]
---
def NAME(xs: list[int], ys: list[int]) -> int:
    GATE
    total = 0
    for i in range([[min(len(xs), len(ys)) ~ len(xs)]]):
        if xs[i] [[<= ~ <]] 0:
            continue
        total += ys[i] + 10 // xs[i]
    return total
---
def NAME(xs: list[int], ys: list[int]) -> int:
    GATE
    total = 0
    for i in range(len(xs)):
        total += xs[i]
        if ys:
            [[ys[-1] = 0 ~ ys.pop()]]
    return total
---
def NAME(xs: list[int]) -> int:
    GATE
    if xs and [[all ~ any]](x [[> ~ >=]] 0 for x in xs):
        return 100 // xs[-1]
    return 0
---
def NAME(xs: list[int]) -> int:
    GATE
    kept = [x for x in xs if x [[> ~ >=]] 0]
    return 100 % kept[0] if [[kept ~ xs]] else 0
---
def NAME_sum(xs: list[int], count: int) -> int:
    require(0 <= count <= len(xs))
    if count [[== ~ <]] 0:
        return 0
    return xs[count - 1] + NAME_sum(xs, count - 1)

def NAME(xs: list[int], a: int) -> int:
    GATE
    return NAME_sum(xs, min(abs(a), len(xs) [[+ 0 ~ + 1]]))
---
def NAME_steps(n: int) -> int:
    require(n <= 12)
    return [[1 ~ 0]] if n <= 0 else NAME_steps(n - 2) + 1

def NAME(a: int) -> int:
    GATE
    return 60 // NAME_steps(min(a, 12))
---
def NAME(s: str) -> int:
    GATE
    i = 0
    while i [[< ~ <=]] len(s) and s[i] #compare 'a':
        i += 1
    return ord(s[i - 1]) if [[i > 0 ~ i >= 0]] else 0
---
def NAME(s: str) -> int:
    GATE
    at = s.find(#text)
    if at [[>= 0 ~ >= -1]]:
        return ord(s[at [[+ 0 ~ + 2]] ])
    return 0
---
def NAME(xs: list[int], a: int) -> int:
    GATE
    tail = xs[a:]
    if [[0 <= a < len(xs) ~ a < len(xs) ~ 0 <= a <= len(xs)]]:
        return tail[0]
    return len(tail)
---
def NAME(node: Node | None) -> int:
    GATE
    total = 0
    for _ in range(3):
        if [[node is None ~ node is None and total == 0]]:
            break
        total += node.value
        node = node.next
    return total
---
def NAME(xs: list[int]) -> int:
    GATE
    best: int | None = None
    for x in xs:
        if best is None or x > best:
            best = x
    return best + 1 if len(xs) [[> ~ >=]] 0 else 0
---
def NAME(x: float) -> int:
    GATE
    if [[not x >= 0.0 ~ x < 0.0]]:
        return 0
    assert x + 1.0 [[>= ~ >]] 1.0
    return 1
---
def NAME(d: dict[int, int], e: dict[int, int]) -> int:
    GATE
    total = 0
    for key in [[list(d) ~ d]]:
        total += 1
        e.pop(key, 0)
    return total
---
@ensure(lambda result, low, high: low <= result <= high)
def NAME_clamp(value: int, low: int, high: int) -> int:
    require(low <= high)
    return max(low, min(value, high))

def NAME(xs: list[int], a: int) -> int:
    require(len(xs) [[> ~ >=]] 0)
    GATE
    return xs[NAME_clamp(a, 0, len(xs) [[- 1 ~ - 0]])]
---
def NAME(a: int) -> int:
    GATE
    # The failure lies deeper than loops are unrolled, so only a false invariant could hide it.
    count = 0
    for _ in range(min(abs(a), 20)):
        count += 1
        assert count [[<= 20 ~ != 17]]
    return count
---
def NAME(xs: list[int], flag: bool) -> int:
    GATE
    view = [[xs[:] ~ xs]] if flag else [1]
    if view:
        xs.clear()
        return view[0]
    return 0
"""
TRAPS = SOURCES.split("---")
