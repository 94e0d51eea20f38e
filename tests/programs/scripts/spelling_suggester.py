"""Checks the spelling of standard input against a word list and suggests corrections."""

import string
import sys
from collections.abc import Iterator, Mapping
from functools import lru_cache
from heapq import nsmallest
from itertools import islice
from typing import Generic, Optional, TypeVar

V = TypeVar("V")

WORDS = """the:90 a:80 and:75 to:70 in:60 of:58 we:40 will:35 then:30 they:30 there:28 their:27
plant:12 plants:9 planted:6 plan:14 plane:5 planet:4 garden:11 gardener:3 water:15 weather:8
whether:7 seed:6 seeds:7 need:18 spring:8 string:5 beans:4 before:16 frost:3 first:20 last:17
after:19 separate:4 rows:5 roses:3 receive:4 them:26 sow:2 is:65 warm:7 if:33"""


class Node(Generic[V]):
    def __init__(self) -> None:
        self.children: dict[str, Node[V]] = {}
        self.value: Optional[V] = None


class Trie(Mapping[str, V]):
    def __init__(self) -> None:
        self.root: Node[V] = Node()
        self.size = 0

    def add(self, word: str, value: V) -> None:
        node = self.root
        for letter in word:
            if letter not in node.children:
                node.children[letter] = Node()
            node = node.children[letter]
        self.size += node.value is None
        node.value = value

    def find(self, prefix: str) -> Optional[Node[V]]:
        node = self.root
        for letter in prefix:
            child = node.children.get(letter)
            if child is None:
                return None
            node = child
        return node

    def starting(self, prefix: str) -> Iterator[str]:
        node = self.find(prefix)
        if node is not None:
            if node.value is not None:
                yield prefix
            for letter in sorted(node.children):
                yield from self.starting(prefix + letter)

    def __getitem__(self, word: str) -> V:
        node = self.find(word)
        if node is None or node.value is None:
            raise KeyError(word)
        return node.value

    def __iter__(self) -> Iterator[str]:
        return self.starting("")

    def __len__(self) -> int:
        return self.size


@lru_cache(maxsize=2048)
def distance(a: str, b: str) -> int:
    if not a or not b:
        return len(a) + len(b)
    if a[0] == b[0]:
        return distance(a[1:], b[1:])
    options = [distance(a[1:], b), distance(a, b[1:]), distance(a[1:], b[1:])]
    if len(a) > 1 and a[:2] == b[:2][::-1]:
        options.append(distance(a[2:], b[2:]))
    return 1 + min(options)


def suggest(word: str, known: Trie[int], limit: int = 3) -> list[str]:
    scored = [
        (distance(word, other), -uses, other) for other, uses in known.items() if abs(len(other) - len(word)) <= 2
    ]
    return [other for edits, _, other in nsmallest(limit, scored) if edits <= 2]


def main() -> None:
    known: Trie[int] = Trie()
    for entry in WORDS.split():
        word, uses = entry.split(":")
        known.add(word, int(uses))
    print(f"{len(known)} words, the commonest is {max(known, key=known.__getitem__)!r}")
    for line in sys.stdin:
        if line.startswith("?"):
            prefix = line[1:].strip()
            print(f"{prefix}...", ", ".join(islice(known.starting(prefix), 4)) or "no completions")
            continue
        fixed: list[str] = []
        for token in line.split():
            word = token.strip(string.punctuation)
            if word.isalpha() and word.lower() not in known:
                options = suggest(word.lower(), known)
                print(f"  {word}: {options}")
                if options:
                    token = token.replace(word, options[0].capitalize() if word[0].isupper() else options[0])
            fixed.append(token)
        print(" ".join(fixed))


if __name__ == "__main__":
    main()
