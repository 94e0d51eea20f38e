print(isinstance(None, type(None)))
