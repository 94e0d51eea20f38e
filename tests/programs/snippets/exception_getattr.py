try:
    1 / 0
except Exception as e:
    print(getattr(e, "code", None))
