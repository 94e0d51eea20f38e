class CsvMixin:
    separator = ","

    def to_csv(self):
        return self.separator.join(str(value) for value in self.row())


class AuditMixin:
    def put(self, key, value):
        print(f"audit: {key} <- {value}")
        return super().put(key, value)


class ClampMixin:
    def put(self, key, value):
        return super().put(key, min(value, 100))


class Store:
    def __init__(self):
        self.data = {}

    def put(self, key, value):
        self.data[key] = value
        return self

    def row(self):
        return list(self.data.values())


class AuditFirst(AuditMixin, ClampMixin, CsvMixin, Store):
    pass


class ClampFirst(ClampMixin, AuditMixin, CsvMixin, Store):
    separator = ";"


for store in (AuditFirst(), ClampFirst()):
    store.put("low", 7).put("high", 250)
    print(store.to_csv(), isinstance(store, CsvMixin))
