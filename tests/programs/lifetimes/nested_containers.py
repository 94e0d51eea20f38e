import copy


def flatten(items):
    for item in items:
        if isinstance(item, list):
            yield from flatten(item)
        else:
            yield item


def insert(trie, word):
    node = trie
    for letter in word:
        node = node.setdefault(letter, {})
    node["$"] = True


def words(node, prefix=""):
    for key, child in sorted(node.items()):
        if key == "$":
            yield prefix
        else:
            yield from words(child, prefix + key)


def parse(tokens):
    token = tokens.pop(0)
    if token != "(":
        return int(token) if token.isdigit() else token
    inner = []
    while tokens[0] != ")":
        inner.append(parse(tokens))
    tokens.pop(0)
    return inner


def evaluate(form):
    if isinstance(form, int):
        return form
    head, *rest = form
    values = [evaluate(part) for part in rest]
    return {"+": sum, "max": max}[head](values)


nest = [1, [2, [3, 4], []], [[5]], 6]
print(list(flatten(nest)), nest)
twin = copy.deepcopy(nest)
twin[1][1].append(9)
print(twin, twin == nest)
trie = {}
for word in "tea ten to inn in".split():
    insert(trie, word)
print(list(words(trie)), trie["i"])
form = parse("( + 1 ( max 2 7 ) 3 )".split())
print(form, evaluate(form))
