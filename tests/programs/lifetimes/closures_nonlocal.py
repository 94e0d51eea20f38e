from typing import Callable


def make_counter(start: int = 0) -> Callable[[], int]:
    def step() -> int:
        nonlocal start
        start += 1
        return start

    return step


def make_account() -> tuple[Callable[[int], None], Callable[[], str]]:
    balance = 0
    history: list[int] = []

    def change(amount: int) -> None:
        nonlocal balance
        balance += amount
        history.append(amount)

    return change, lambda: f"{balance} after {history}"


def count_ways(coins: list[int], target: int) -> int:
    found = 0

    def search(index: int, left: int) -> None:
        nonlocal found
        found += left == 0
        for i in range(index, len(coins)):
            if coins[i] <= left:
                search(i, left - coins[i])

    search(0, target)
    return found


a, b = make_counter(), make_counter(100)
print(a(), a(), b(), a())
change, show = make_account()
for amount in (50, -20, 5):
    change(amount)
    print(show())
print(count_ways([1, 2, 5], 12))
