def element(tag, *children, **attributes):
    attrs = "".join(f' {key.rstrip("_")}="{value}"' for key, value in attributes.items())
    return f"<{tag}{attrs}>{''.join(map(str, children))}</{tag}>"


def link(*args, **kwargs):
    kwargs.setdefault("href", "#")
    if kwargs.pop("external", False):
        kwargs["target"] = "_blank"
    return element("a", *args, **kwargs)


def show(first=None, *rest, **options):
    print(first, rest, options)


print(element("br"))
print(element("p", "total: ", 3, element("b", 4.5), class_="sum", id=7))
print(link("home"), link("docs", external=True, href="/d"))
print(element("ul", *(element("li", n) for n in range(2))))
show()
show(*"ab", *[1, 2], 3)
style = {"color": "red", "size": 2}
show(**style, **{"first": 0}, bold=True)
link(**style)
print(style)
print(*zip(*[(1, "a"), (2, "b")]), sep=" / ")
