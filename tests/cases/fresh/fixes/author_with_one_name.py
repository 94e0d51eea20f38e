"""Formats the authors of a book for a reading list."""
from abc import ABC, abstractmethod
from typing import List, Sequence


class Style(ABC):
    joiner = "; "
    most = 3

    def shown(self, authors: Sequence[str]) -> List[str]:
        return [author.strip() for author in authors[: self.most] if author.strip()]

    @abstractmethod
    def credit(self, authors: Sequence[str]) -> str: ...


class SurnameFirst(Style):
    # expect: abort value
    # witness: SurnameFirst().credit(["Homer"])
    def credit(self, authors: Sequence[str]) -> str:
        names = []
        for author in self.shown(authors):
            if "," not in author:
                given, surname = author.rsplit(" ", 1)
                author = f"{surname}, {given[:1]}."
            names.append(author)
        return self.joiner.join(names) + (" et al." if len(authors) > self.most else "")


class SurnameFirstFixed(Style):
    # expect: ok
    def credit(self, authors: Sequence[str]) -> str:
        names = []
        for author in self.shown(authors):
            if "," not in author and " " in author:
                given, surname = author.rsplit(" ", 1)
                author = f"{surname}, {given[:1]}."
            names.append(author)
        return self.joiner.join(names) + (" et al." if len(authors) > self.most else "")
