from collections import Counter, defaultdict

TEXT = "the cat and the dog and the bird saw a cat"


def main() -> None:
    words = TEXT.split()
    counts = Counter(words)
    print(counts.most_common(3), counts["fish"], "fish" in counts, counts.total())
    counts.update(["dog", "dog"])
    counts.subtract({"the": 3, "a": 2})
    print(counts)
    have, need = Counter("banana"), Counter(a=1, b=2, c=1)
    print(have + need, have - need)
    print(have & need, "".join((have | need).elements()), Counter("tea") == Counter("eat"))
    positions: defaultdict[str, list[int]] = defaultdict(list)
    follows: defaultdict[str, Counter[str]] = defaultdict(Counter)
    by_length: defaultdict[int, set[str]] = defaultdict(set)
    for index, (word, following) in enumerate(zip(words, words[1:])):
        positions[word].append(index)
        follows[word][following] += 1
        by_length[len(word)].add(word)
    print(dict(positions))
    print(follows["and"], {size: sorted(group) for size, group in by_length.items()})
    print(positions.get("owl"), len(positions), positions["owl"], len(positions))
    sales: dict[str, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    for shop, month, amount in [("north", 1, 2.5), ("south", 1, 4.0), ("north", 1, 1.0)]:
        sales[shop][month] += amount
    print({shop: dict(months) for shop, months in sales.items()})


main()
