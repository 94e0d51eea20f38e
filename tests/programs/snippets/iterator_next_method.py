print(iter([1]).__next__())
