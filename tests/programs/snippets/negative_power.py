n = 3
print(10**-n)
