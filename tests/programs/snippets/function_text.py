print(len)
