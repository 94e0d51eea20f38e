"""Orders the chores of a house move so that each comes after those it needs."""
from collections import deque
from dataclasses import dataclass
from typing import Dict, List, Sequence, Tuple


@dataclass(frozen=True)
class Chore:
    name: str
    needs: Tuple[str, ...] = ()


def _drain(unlocks: Dict[str, List[str]], ready: List[str]) -> List[str]:
    order: List[str] = []
    queue = deque(ready)
    while queue:
        name = queue.popleft()
        if name not in order:
            order.append(name)
            queue.extend(unlocks.get(name, []))
    return order


# expect: abort key
# witness: plan([Chore("load", ("pack",))])
def plan(chores: Sequence[Chore]) -> List[str]:
    unlocks: Dict[str, List[str]] = {chore.name: [] for chore in chores}
    for chore in chores:
        for need in chore.needs:
            unlocks[need].append(chore.name)
    return _drain(unlocks, [chore.name for chore in chores if not chore.needs])


# expect: ok
def plan_fixed(chores: Sequence[Chore]) -> List[str]:
    unlocks: Dict[str, List[str]] = {chore.name: [] for chore in chores}
    for chore in chores:
        for need in chore.needs:
            if need not in unlocks:
                raise ValueError(f"{chore.name} needs {need}, which is not on the list")
            unlocks[need].append(chore.name)
    return _drain(unlocks, [chore.name for chore in chores if not chore.needs])
