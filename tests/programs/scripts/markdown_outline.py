"""Builds a numbered table of contents for a Markdown page and checks its internal links."""

import string
import sys
from collections import Counter, namedtuple

Link = namedtuple("Link", "line text anchor")
PUNCTUATION = str.maketrans("", "", string.punctuation.replace("-", ""))


class Section:
    def __init__(self, level, title, anchor):
        self.level = level
        self.title = title
        self.anchor = anchor
        self.words = 0
        self.children = []

    def __iter__(self):
        for child in self.children:
            yield child
            yield from child

    @property
    def total_words(self):
        return self.words + sum(child.total_words for child in self.children)

    def renumber(self, *prefix):
        self.number = ".".join(map(str, prefix))
        for index, child in enumerate(self.children, 1):
            child.renumber(*prefix, index)


def slug_maker():
    seen = Counter()

    def slug(title):
        base = "-".join(title.lower().translate(PUNCTUATION).split())
        seen[base] += 1
        return base if seen[base] == 1 else "%s-%d" % (base, seen[base] - 1)

    return slug


def links_in(number, line):
    position = line.find("](#")
    while position >= 0:
        end = line.index(")", position)
        yield Link(number, line[line.rfind("[", 0, position) + 1 : position], line[position + 3 : end])
        position = line.find("](#", end)


def main():
    slug = slug_maker()
    root = Section(0, "", "")
    trail = [root]
    links = []
    fenced = False
    for number, line in enumerate(sys.stdin, 1):
        if line.startswith("~~~"):
            fenced = not fenced
        elif fenced:
            continue
        elif line.startswith("#"):
            marks, title = line.rstrip().split(None, 1)
            section = Section(len(marks), title, slug(title))
            while trail[-1].level >= section.level:
                trail.pop()
            trail[-1].children.append(section)
            trail.append(section)
        else:
            trail[-1].words += len(line.split())
            links.extend(links_in(number, line))
    root.renumber()
    for section in root:
        print("{0}{1.number} [{1.title}](#{1.anchor}) {1.total_words}w".format("  " * (section.level - 1), section))
    for link in links:
        target = next((s for s in root if s.anchor == link.anchor), None)
        print("line %d: %r ->" % (link.line, link.text), target.number if target else "BROKEN")


if __name__ == "__main__":
    main()
