limit = 1
del limit
