print(list(iter(iter([1, 2, 0]).__next__, 0)))
