class OutOfStock(RuntimeError):
    pass


class Warehouse:
    def __init__(self, stock: dict[str, int]) -> None:
        self.stock = stock

    def pick(self, item: str, count: int) -> None:
        if self.stock[item] < count:
            raise OutOfStock(f"only {self.stock[item]} {item} left")
        self.stock[item] -= count


def main() -> None:
    warehouse = Warehouse({"bolts": 10, "nuts": 4})
    try:
        for item, count in [("bolts", 6), ("gears", 1), ("nuts", 4), ("bolts", 5), ("bolts", 1)]:
            print("picking", count, item)
            try:
                warehouse.pick(item, count)
            except KeyError as err:
                print("skipping", err)
    finally:
        print("final stock", warehouse.stock)
    print("all orders shipped")


if __name__ == "__main__":
    main()
