from collections import ChainMap

defaults = {"colour": "red", "size": 1}
settings = ChainMap({"size": 2}, defaults)
inner = settings.new_child({"depth": 3})
inner["colour"] = "blue"
defaults["late"] = 0
print(inner["colour"], settings["colour"], inner.parents["size"], inner.get("none", 5), "late" in inner, len(inner))
print(list(inner), sorted(inner.keys()), dict(inner.items()), inner)
del inner["depth"]
try:
    print(inner["depth"])
except KeyError as error:
    print("no", error)
