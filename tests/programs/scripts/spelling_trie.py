"""Completes and corrects words, using a trie built from the text on standard input."""

import string
import sys
from collections.abc import Iterator
from itertools import islice


class Node:
    created = 0

    def __init__(self) -> None:
        Node.created += 1
        self.next: dict[str, Node] = {}
        self.count = 0

    def words(self, prefix: str) -> Iterator[str]:
        if self.count:
            yield prefix
        for letter in sorted(self.next):
            yield from self.next[letter].words(prefix + letter)


class Trie:
    def __init__(self) -> None:
        self.root = Node()

    def _find(self, prefix: str) -> Node | None:
        node = self.root
        for letter in prefix:
            if letter not in node.next:
                return None
            node = node.next[letter]
        return node

    def __iadd__(self, word: str) -> "Trie":
        node = self.root
        for letter in word:
            if letter not in node.next:
                node.next[letter] = Node()
            node = node.next[letter]
        node.count += 1
        return self

    def __getitem__(self, word: str) -> int:
        node = self._find(word)
        return node.count if node else 0

    def complete(self, prefix: str) -> Iterator[str]:
        if (node := self._find(prefix)) is not None:
            yield from node.words(prefix)

    def near(self, word: str, limit: int = 2) -> list[tuple[int, str]]:
        found: list[tuple[int, str]] = []

        def walk(node: Node, prefix: str, above: list[int]) -> None:
            if node.count and above[-1] <= limit:
                found.append((above[-1], prefix))
            for letter, child in node.next.items():
                row = [above[0] + 1]
                for i, wanted in enumerate(word):
                    row.append(min(row[i] + 1, above[i + 1] + 1, above[i] + (wanted != letter)))
                if min(row) <= limit:
                    walk(child, prefix + letter, row)

        walk(self.root, "", list(range(len(word) + 1)))
        return sorted(found, key=lambda pair: (pair[0], -self[pair[1]], pair[1]))


def main() -> None:
    trie = Trie()
    for line in sys.stdin:
        words = [word.strip(string.punctuation).casefold() for word in line.split()]
        if line.startswith("?"):
            for prefix in words[1:]:
                print(f"{prefix}...", ", ".join(islice(trie.complete(prefix), 4)) or "no completions")
        elif line.startswith("!"):
            for word in words[1:]:
                print(f"{word}:", f"seen {trie[word]} times" if trie[word] else trie.near(word)[:3])
        else:
            for word in filter(str.isalpha, words):
                trie += word
    print(sum(1 for _ in trie.complete("")), "words in", Node.created, "nodes")
    print("longest:", max(trie.complete(""), key=len))


if __name__ == "__main__":
    main()
