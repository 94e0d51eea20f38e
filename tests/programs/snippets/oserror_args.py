try:
    open("nope")
except OSError as e:
    print(e.args)
