print(hasattr([], "__iter__"))
