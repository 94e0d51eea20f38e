def multiples(base, count):
    for i in range(1, count + 1):
        yield base * i


def round_robin(sources):
    while sources:
        source = sources.pop(0)
        item = next(source, None)
        if item is not None:
            yield item
            sources.append(source)


numbers = [1, 2, 3, 4]
squares = (n * n for n in numbers)
numbers.append(5)
print(next(squares), sum(squares), sum(squares))
limit = 2
large = (n for n in numbers if n > limit)
limit = 3
print(list(large))
words = (word.strip() for word in ["a", " b ", "c", "d"])
print(list(zip(words, words)))
streams = [multiples(base, count) for base, count in [(2, 4), (10, 2), (7, 3)]]
print([next(stream) for stream in streams])
streams.append(-n for n in numbers[:2])
print(list(round_robin(streams)), streams)
named = {"odd": (n for n in numbers if n % 2), "fives": multiples(5, 3)}
for name, stream in named.items():
    print(name, *stream)
