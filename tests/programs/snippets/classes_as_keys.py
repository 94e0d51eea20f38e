names = {int: "int", str: "str"}
print(int in names, names.get(type(3)), names.get(type(2.5)), issubclass(bool, int))
advice = {ValueError: "retry", KeyError: "skip"}
try:
    int("x")
except Exception as error:
    print(advice[type(error)])
