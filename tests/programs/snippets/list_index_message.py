try:
    [1].index(2)
except ValueError as e:
    print(e)
