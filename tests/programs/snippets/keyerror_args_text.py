try:
    {1: 2}[5]
except KeyError as e:
    print(e.args, e.args[0] * 2)
