"""Indexes the words of a text on standard input and shows some of them in context."""

import heapq
import math
import string
import sys
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

COMMON = frozenset(["a", "and", "at", "in", "is", "of", "on", "the", "to"])


class Place(NamedTuple):
    line: int
    word: int


class Concordance:
    def __init__(self) -> None:
        self.lines: list[list[str]] = []
        self.places: defaultdict[str, list[Place]] = defaultdict(list)

    @staticmethod
    def normalise(word: str) -> str:
        return word.strip(string.punctuation).lower()

    def add(self, text: str) -> None:
        words = [word for word in map(self.normalise, text.split()) if word]
        for position, word in enumerate(words):
            self.places[word].append(Place(len(self.lines), position))
        self.lines.append(words)

    def __contains__(self, word: str) -> bool:
        return self.normalise(word) in self.places

    def __getitem__(self, word: str) -> list[Place]:
        return self.places[self.normalise(word)]

    def starting_with(self, prefix: str) -> Iterator[str]:
        ordered = sorted(self.places)
        for word in ordered[bisect_left(ordered, prefix) :]:
            if not word.startswith(prefix):
                return
            yield word

    def context(self, place: Place) -> str:
        words = self.lines[place.line]
        before = " ".join(words[max(0, place.word - 3) : place.word])
        after = " ".join(words[place.word + 1 : place.word + 4])
        return "{0:2d} {1:>24} [{2}] {3}".format(place.line + 1, before, words[place.word], after).rstrip()


def main() -> None:
    index = Concordance()
    for line in sys.stdin:
        index.add(line)
    counts = Counter(chain.from_iterable(index.lines))
    total = counts.total()
    entropy = -sum(n / total * math.log2(n / total) for n in counts.values())
    print(f"{total} words, {len(counts)} different, {entropy:.3f} bits each")
    print("frequent:", [pair for pair in counts.most_common(8) if pair[0] not in COMMON])
    print("longest:", heapq.nlargest(3, counts, key=len))
    pairs = Counter(pair for words in index.lines for pair in pairwise(words))
    print("pairs:", pairs.most_common(2))
    for word in ["Ferry", "river", "bridge"]:
        if word not in index:
            print(f"{word!r} does not occur")
            continue
        for place in index[word]:
            print(index.context(place))
    print("la-:", *index.starting_with("la"))
    print("unused letters:", "".join(sorted(set(string.ascii_lowercase) - set("".join(counts)))))


if __name__ == "__main__":
    main()
