# Generics, bounded type variables, Self, type[T], NewType and Annotated.
"""Paging through rows of a table."""

from typing import Annotated, Generic, NewType, Self, TypeVar

T = TypeVar("T")
RowId = NewType("RowId", int)
Positive = Annotated[int, "above zero"]


class Page(Generic[T]):
    def __init__(self, rows: list[T]) -> None:
        self.rows = rows

    # expect: ok
    def first_or(self, default: T) -> T:
        return self.rows[0] if self.rows else default

    # expect: abort index
    # witness: Page([]).last()
    def last(self) -> T:
        return self.rows[len(self.rows) - 1]


class Query:
    def __init__(self) -> None:
        self.page_size = 20

    def limit(self, rows: int) -> Self:
        self.page_size = rows
        return self

    def at_least(self, rows: int) -> Self:
        self.page_size = max(self.page_size, rows)
        return self


class SortedQuery(Query):
    def pages(self, total: int) -> int:
        return total // self.page_size


# expect: ok
def page_count(total: int, wanted: int) -> int:
    return SortedQuery().limit(wanted).at_least(1).pages(total)


# expect: abort division-by-zero
# witness: export_count(10, 0)
def export_count(total: int, wanted: int) -> int:
    return SortedQuery().at_least(1).limit(wanted).pages(total)


class Model:
    shards = 4
    replicas = 2

    def __init__(self, key: int) -> None:
        self.key = key


class Archive(Model):
    shards = 1
    replicas = 0


M = TypeVar("M", bound=Model)


# expect: ok
def on_shard(model: type[M], key: int) -> M:
    return model(key % model.shards)


# expect: abort division-by-zero
# witness: on_replica(Archive, 7)
def on_replica(model: type[M], key: int) -> M:
    return model(key % model.replicas)


# expect: ok
def in_shard(rows: list[M], row: M) -> M:
    return rows[row.key % len(rows)] if rows else row


# expect: abort index
# witness: by_key([Model(0)], Model(1))
def by_key(rows: list[M], row: M) -> M:
    return rows[row.key] if rows else row


# expect: ok
def title_of(titles: dict[RowId, str], number: int) -> str:
    row = RowId(number)
    return titles[row] if row in titles else ""


# expect: abort key
# witness: next_title({RowId(1): "a"}, RowId(1))
def next_title(titles: dict[RowId, str], row: RowId) -> str:
    return titles[RowId(row + 1)] if row in titles else ""


# expect: ok
def page_of(row: int, size: Positive) -> int:
    return row // size if size > 0 else 0


# expect: abort division-by-zero
# witness: offset_in_page(5, 0)
def offset_in_page(row: int, size: Positive) -> int:
    return row % size
