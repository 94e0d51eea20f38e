print("é".encode("ascii", "ignore"))
