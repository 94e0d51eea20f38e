"""Convert a small subset of Markdown on stdin to HTML."""

import string
import sys

ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
MARKS = [("**", "strong"), ("*", "em"), ("`", "code")]


class Peekable:
    def __init__(self, iterable):
        self._it = iter(iterable)
        self.head = next(self._it, None)

    def __iter__(self):
        return self

    def __next__(self):
        if self.head is None:
            raise StopIteration
        item, self.head = self.head, next(self._it, None)
        return item

    def take_while(self, test):
        while self.head is not None and test(self.head):
            yield next(self)


class Element:
    def __init__(self, tag, *children, **attrs):
        self.tag = tag
        self.children = list(children)
        self.attrs = attrs

    def __str__(self):
        attrs = "".join(f' {key.rstrip("_")}="{value}"' for key, value in self.attrs.items())
        inner = "".join(escape(c) if isinstance(c, str) else str(c) for c in self.children)
        return f"<{self.tag}{attrs}>{inner}</{self.tag}>"

    def walk(self):
        yield self
        for child in self.children:
            if isinstance(child, Element):
                yield from child.walk()

    @property
    def text(self):
        return "".join(c if isinstance(c, str) else c.text for c in self.children)


def escape(text):
    return "".join(ESCAPES.get(ch, ch) for ch in text)


def slug(title):
    kept = [ch for ch in title.lower() if ch not in string.punctuation]
    return "-".join("".join(kept).split())


def inline(text):
    for i, ch in enumerate(text):
        if ch == "[" and "](" in text[i:]:
            label, rest = text[i + 1 :].split("](", 1)
            url, _, rest = rest.partition(")")
            return [text[:i], Element("a", *inline(label), href=url)] + inline(rest)
        for mark, tag in MARKS:
            if text.startswith(mark, i):
                end = text.find(mark, i + len(mark))
                if end > 0:
                    body = text[i + len(mark) : end]
                    inside = [body] if tag == "code" else inline(body)
                    return [text[:i], Element(tag, *inside)] + inline(text[end + len(mark) :])
    return [text]


def blocks(source):
    lines = Peekable(source)
    for line in lines:
        if not line:
            continue
        if line.startswith("#"):
            title = line.lstrip("#")
            yield Element("h%d" % (len(line) - len(title)), *inline(title.strip()), id=slug(title))
        elif line.startswith("```"):
            code = "\n".join(lines.take_while(lambda s: s != "```"))
            next(lines, None)
            yield Element("pre", code, class_=line[3:] or "plain")
        elif line.startswith(("- ", "+ ")):
            items = [line, *lines.take_while(lambda s: s[:2] == line[:2])]
            yield Element("ul", *[Element("li", *inline(item[2:])) for item in items])
        elif line.startswith(">"):
            quoted = [line] + list(lines.take_while(lambda s: s.startswith(">")))
            yield Element("blockquote", *blocks(s[2:] for s in quoted))
        else:
            yield Element("p", *inline(" ".join([line, *lines.take_while(bool)])))


def main():
    body = Element("body", *blocks(line.rstrip() for line in sys.stdin))
    for block in body.children:
        print(block)
    print("<!-- contents")
    for node in body.walk():
        if node.tag in ("h1", "h2", "h3"):
            print("  " * int(node.tag[1]) + node.text, "#" + node.attrs["id"])
    link = next((node for node in body.walk() if node.tag == "a"), None)
    print("first link:", link.attrs if link else "none", "-->")


if __name__ == "__main__":
    main()
