print({"a": 1}.keys().isdisjoint(["x"]))
