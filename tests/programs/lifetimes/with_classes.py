class Transaction:
    def __init__(self, name, table, swallow=False):
        self.name, self.table, self.swallow = name, table, swallow

    def __enter__(self):
        print("begin", self.name)
        self.pending = dict(self.table)
        return self.pending

    def __exit__(self, exc_type, exc, traceback):
        if exc_type is None:
            self.table.update(self.pending)
            print("commit", self.name)
            return False
        print("rollback", self.name, exc_type.__name__, exc)
        return self.swallow and issubclass(exc_type, KeyError)


def deposit(table, amount):
    with Transaction("deposit", table) as rows:
        rows["cash"] += amount
        return rows["cash"]


books = {"cash": 10}
print(deposit(books, 5))
with Transaction("outer", books) as outer, Transaction("inner", outer, swallow=True) as inner:
    outer["fees"] = 1
    inner["cash"] -= inner["loan"]
print(books)
try:
    with Transaction("first", books, swallow=True) as first:
        with Transaction("second", first) as second:
            second["cash"] //= 0
except ZeroDivisionError:
    print("escaped with", books)
