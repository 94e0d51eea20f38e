def flatten(items):
    for item in items:
        if isinstance(item, (list, tuple)):
            yield from flatten(item)
        else:
            yield item


def partitions(n, largest):
    if n == 0:
        yield []
        return
    for first in range(min(n, largest), 0, -1):
        for rest in partitions(n - first, first):
            yield [first] + rest


def outline(node, depth=0):
    name, children = node
    yield "  " * depth + name
    count = 1
    for child in children:
        count += yield from outline(child, depth + 1)
    return count


def document(root):
    yield from ("Contents", "--------")
    total = yield from outline(root)
    yield f"{total} entries"


print(list(flatten([1, [2, (3, "four")], [], [[[5.0]]]])))
print(list(partitions(4, 4)), sum(1 for _ in partitions(15, 15)))
print("\n".join(document(("book", [("one", [("1.1", []), ("1.2", [])]), ("two", [])]))))
