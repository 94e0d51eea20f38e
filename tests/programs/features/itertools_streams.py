import itertools as it
import operator


def run_lengths(text: str) -> list[tuple[str, int]]:
    return [(char, len(list(run))) for char, run in it.groupby(text)]


def main() -> None:
    readings: list[int] = [3, 5, 2, 8, 1, 9, 4]
    print(list(it.islice(it.count(10, 5), 4)), list(it.islice(readings, 1, None, 2)))
    print(list(zip(range(5), it.cycle("ab"))), list(it.repeat("x", 3)))
    print(list(it.chain(readings[:2], range(2), (7,))))
    print(list(it.accumulate(readings)), list(it.accumulate(readings, max)))
    print(list(it.accumulate(range(1, 6), operator.mul, initial=1)))
    print(list(it.takewhile(lambda n: n < 8, readings)), list(it.dropwhile(lambda n: n < 8, readings)))
    print(list(it.filterfalse(lambda n: n % 2, readings)), list(it.compress("abcd", [1, 0, 0, 1])))
    print(list(it.starmap(pow, [(2, 5), (3, 2)])))
    print(list(it.zip_longest(*[iter("abcdefg")] * 3, fillvalue="-")))
    current, ahead = it.tee(n * n for n in readings)
    next(ahead)
    print([b - a for a, b in zip(current, ahead)])
    print(run_lengths("aaabccdd"))
    words = sorted(["fig", "plum", "kiwi", "yam", "melon"], key=len)
    for size, group in it.groupby(words, key=len):
        print(size, ", ".join(group))
    ids = it.count(1)
    print({word: next(ids) for word in words[:2]}, next(ids))


main()
