# Containers that change in place: from a source that is the container or looks at it, and when the change fails.
from collections import deque


# expect: abort division-by-zero
# witness: failed_sort_keeps_the_items(["a"])
def failed_sort_keeps_the_items(words: list[str]) -> int:
    try:
        words.sort(key=int)
    except ValueError:
        return 1 // (len(words) - 1)
    return 0


# expect: ok
def failed_sort_leaves_some(words: list[str]) -> int:
    try:
        words.sort(key=int)
    except ValueError:
        return 1 // len(words)
    return 0


# expect: abort index
# witness: generator_sees_the_deque_grow()
def generator_sees_the_deque_grow() -> int:
    queue: deque[int] = deque()
    fresh = (n for n in [1, 1] if n not in queue)
    queue.extend(fresh)
    return queue[1]


# expect: ok
def deque_takes_a_copy_of_itself() -> int:
    queue = deque([1])
    queue.extend(queue)
    return queue[1]


# expect: abort index
# witness: limit_is_evaluated_before_the_copy()
def limit_is_evaluated_before_the_copy() -> int:
    items = [1, 2]
    return deque(items, items.pop())[1]


# expect: ok
def limit_leaves_the_first_item() -> int:
    items = [1, 2]
    return deque(items, items.pop())[0]


class Box:
    def __init__(self) -> None:
        self.items: list[int] | None = []


# expect: abort index
# witness: generator_sees_the_optional_list_grow()
def generator_sees_the_optional_list_grow() -> int:
    box = Box()
    if box.items is None:
        return 0
    box.items += (n for n in [1, 1] if n not in box.items)
    return box.items[1]


# expect: abort assertion
# witness: source_may_be_the_list(*[[1]] * 2)
def source_may_be_the_list(items: list[int], more: list[int] | tuple[int, ...]) -> None:
    before = len(more)
    items.extend(more)
    assert len(more) == before


# expect: ok
def list_does_not_shrink(items: list[int], more: list[int] | tuple[int, ...]) -> None:
    before = len(items)
    items.extend(more)
    assert len(items) >= before


# expect: abort assertion
# witness: frozen_operand_changes_the_set({1}, frozenset([1]))
def frozen_operand_changes_the_set(keys: set[int], toggled: frozenset[int]) -> None:
    before, alias = len(keys), keys
    alias ^= toggled
    assert len(keys) == before


# expect: ok
def plain_operator_leaves_the_set(keys: set[int], toggled: frozenset[int]) -> None:
    before, alias = len(keys), keys
    alias = alias ^ toggled
    assert len(keys) == before


# expect: abort assertion
# witness: search_stops_early()
def search_stops_early() -> None:
    items = iter([1, 2])
    {1}.isdisjoint(items)
    assert not list(items)


# expect: ok
def fruitless_search_takes_all() -> None:
    items = iter([1, 2])
    {3}.isdisjoint(items)
    assert not list(items)
