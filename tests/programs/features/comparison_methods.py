from functools import total_ordering


@total_ordering
class Version:
    def __init__(self, text):
        self.parts = tuple(int(part) for part in text.split("."))

    def __eq__(self, other):
        if not isinstance(other, Version):
            return NotImplemented
        return self.parts == other.parts

    def __lt__(self, other):
        if not isinstance(other, Version):
            return NotImplemented
        return self.parts < other.parts

    def __repr__(self):
        return "v" + ".".join(map(str, self.parts))


releases = [Version(text) for text in ["1.10.0", "1.2.3", "2.0", "1.2", "0.9.12"]]
print(sorted(releases))
print(min(releases), max(releases))
low, high = Version("1.2"), Version("2.0")
print(low < high, low <= high, low > high, low >= high, low != high)
print([v for v in releases if low <= v < high])
print(Version("2.0") in releases, releases.index(low), low == "1.2")
print((low, 5) < (Version("1.2"), 6))
try:
    print(low < 3)
except TypeError as err:
    print(err)
