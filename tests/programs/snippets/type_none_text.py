print(type(None))
