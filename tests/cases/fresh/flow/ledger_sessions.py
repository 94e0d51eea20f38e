# with statements: managers that roll back or close, generators that catch, locks, suppress and open.
"""Posting to the books of a small credit union."""

import contextlib
import threading
from collections.abc import Iterator

BOOKS_LOCK = threading.Lock()


class Overdrawn(Exception):
    pass


class Batch:
    def __init__(self) -> None:
        self.entries: list[int] | None = None

    def __enter__(self) -> "Batch":
        self.entries = []
        return self

    def __exit__(self, *details: object) -> None:
        self.entries = None


# expect: ok
def post_fee(fee: int) -> int:
    with Batch() as batch:
        batch.entries.append(-fee)
        posted = len(batch.entries)
    return posted


# expect: abort none
# witness: post_interest(5)
def post_interest(interest: int) -> int:
    with Batch() as batch:
        batch.entries.append(interest)
    return len(batch.entries)


@contextlib.contextmanager
def rolled_back_if_overdrawn(balances: dict[str, int]) -> Iterator[dict[str, int]]:
    before = dict(balances)
    try:
        yield balances
    except Overdrawn:
        balances.clear()
        balances.update(before)


def debit(balances: dict[str, int], member: str, amount: int) -> None:
    balances[member] = balances.get(member, 0) - amount
    if balances[member] < 0:
        raise Overdrawn(member)


# expect: ok
def withdraw(balances: dict[str, int], member: str, amount: int) -> int:
    with rolled_back_if_overdrawn(balances) as books:
        debit(books, member, amount)
        return books[member]
    return balances.get(member, 0)


# expect: abort key
# witness: charge_joining_fee({}, "ada", 5)
def charge_joining_fee(balances: dict[str, int], member: str, fee: int) -> int:
    with rolled_back_if_overdrawn(balances) as books:
        books.setdefault(member, 0)
        debit(books, member, fee)
    return balances[member]


# expect: abort missing-return
# witness: pay_standing_order({"ada": 1}, "ada", 5)
def pay_standing_order(balances: dict[str, int], member: str, amount: int) -> int:
    with rolled_back_if_overdrawn(balances) as books:
        debit(books, member, amount)
        return books[member]


# expect: ok
def take_cheque(waiting: list[int]) -> int | None:
    with BOOKS_LOCK:
        if waiting:
            return waiting.pop(0)
    return None


# expect: abort index
# witness: take_matched_pair([10])
def take_matched_pair(waiting: list[int]) -> tuple[int, int] | None:
    with BOOKS_LOCK:
        if waiting:
            return waiting.pop(), waiting.pop()
    return None


# expect: ok
def close_account(members: list[str], balances: dict[str, int], member: str) -> None:
    with BOOKS_LOCK, contextlib.suppress(ValueError, LookupError):
        members.remove(member)
        del balances[member]


# expect: abort value
# witness: lapse_account([], {"ada": 0}, "ada")
def lapse_account(members: list[str], balances: dict[str, int], member: str) -> None:
    with BOOKS_LOCK, contextlib.suppress(LookupError):
        del balances[member]
        members.remove(member)


# expect: ok
def write_statement(path: str, amounts: list[int]) -> None:
    if not amounts:
        return
    with open(path, "w", encoding="utf-8") as statement:
        for amount in amounts:
            statement.write(f"{amount}\n")
        statement.write(f"latest: {amounts[-1]}\n")
