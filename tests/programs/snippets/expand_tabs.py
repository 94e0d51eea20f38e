for size in (-1, 0, 1, 4):
    print(repr("a\tbcde\t\tf\né\tg\r\th".expandtabs(size)))
print(repr("x\ty".expandtabs()), repr("".expandtabs(tabsize=2)))
