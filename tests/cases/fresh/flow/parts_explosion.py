# Exceptions out of recursion and loops: retries, continue and break through finally, and undoing half-done work.
"""Costing and kitting the assemblies of a bicycle factory."""

from dataclasses import dataclass, field


@dataclass
class Part:
    code: str
    children: list["Part"] = field(default_factory=list)


class TooDeep(Exception):
    pass


def rolled_up_cost(part: Part, prices: dict[str, int], levels: int) -> int:
    if levels <= 0:
        raise TooDeep(part.code)
    if not part.children:
        return prices[part.code]
    total = 0
    for child in part.children:
        total += rolled_up_cost(child, prices, levels - 1)
    return total


# expect: ok
def estimate(part: Part, prices: dict[str, int]) -> int | None:
    try:
        return rolled_up_cost(part, prices, 4)
    except (TooDeep, KeyError):
        return None


# expect: abort key
# witness: tender(Part("wheel", [Part("spoke")]), {"wheel": 40})
def tender(part: Part, prices: dict[str, int]) -> int | None:
    if part.code not in prices:
        return None
    try:
        return rolled_up_cost(part, prices, 4)
    except TooDeep:
        return None


# expect: ok
def best_offer(price_lists: list[dict[str, int]], code: str) -> int:
    for prices in price_lists:
        try:
            price = prices[code]
        except KeyError:
            continue
        break
    else:
        raise LookupError(f"nobody sells {code}")
    return price


# expect: abort unbound
# witness: rush_offer([{"bell": 3}], "chain")
def rush_offer(price_lists: list[dict[str, int]], code: str) -> int:
    if not price_lists:
        raise LookupError("no suppliers")
    for prices in price_lists:
        try:
            price = prices[code]
        except KeyError:
            continue
        break
    return price * 2


# expect: ok
def scan_success_rate(scans: list[str]) -> float:
    if not scans:
        return 1.0
    tried = read = 0
    for scan in scans:
        try:
            if int(scan) == 0:
                break
        except ValueError:
            continue
        finally:
            tried += 1
        read += 1
    return read / tried


# expect: abort division-by-zero
# witness: mean_torque(["slipped"])
def mean_torque(readings: list[str]) -> float:
    if not readings:
        return 0.0
    total = count = 0
    for reading in readings:
        try:
            total += int(reading)
        except ValueError:
            continue
        else:
            count += 1
    return total / count


# expect: ok
def move_to_line(store: dict[str, int], line: list[int], code: str, station: int) -> int:
    if code not in store:
        return 0
    held = store.pop(code)
    try:
        line[station] += held
    except IndexError:
        store[code] = held
        return store[code]
    return 0


# expect: abort key
# witness: move_to_rework({"fork": 2}, [], "fork", 0)
def move_to_rework(store: dict[str, int], benches: list[int], code: str, bench: int) -> int:
    if code not in store:
        return 0
    try:
        held = store.pop(code)
        benches[bench] += held
    except IndexError:
        return store[code]
    return 0


# expect: ok
def next_job(jobs: list[str], history: list[str]) -> str:
    job = "idle"
    try:
        job = jobs.pop(0)
    except IndexError:
        return "nothing to build"
    finally:
        history.append(job)
    return history[-1]


# expect: abort unbound
# witness: next_repair([], [])
def next_repair(repairs: list[str], history: list[str]) -> str:
    try:
        repair = repairs.pop(0)
    except IndexError:
        return "nothing to mend"
    finally:
        history.append(repair)
    return history[-1]
