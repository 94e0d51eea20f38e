from collections.abc import Iterator

from .items import Item, Order
from .limits import SHELVES, SIZES, clamp, parse, rate


def each(total: int, count: int) -> int:
    return total // clamp(count)


def per_piece(item: Item, price: int) -> int:
    return price // item.pieces()


def per_shelf(total: int) -> int:
    return total // SHELVES


def largest() -> int:
    return SIZES[2]


def _split(total: int, parts: int) -> int:
    return total // parts


def halves(total: int) -> int:
    return _split(total, 2)


def taxed(text: str) -> int:
    return 100 // parse(text) + 100 // rate(True)


def weights(order: Order) -> Iterator[int]:
    for item in order.items:
        yield item.share(100)


def mean(order: Order) -> int:
    return sum(weights(order)) // len(order.items)
