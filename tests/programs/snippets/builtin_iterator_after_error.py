numbers = map(int, ["1", "a", "2", "b"])
for _ in range(5):
    try:
        print(next(numbers))
    except ValueError:
        print("skipped")
    except StopIteration:
        print("done")
