# Exceptions across calls: translation with `from`, fields of an exception, recursion, and a rollback.
"""A wall of parcel lockers and the depots that supply it."""


class LockerError(Exception):
    pass


class UnknownCode(LockerError, KeyError):
    pass


class NoRoom(LockerError):
    def __init__(self, alternatives: list[str]) -> None:
        super().__init__("no room")
        self.alternatives = alternatives


def door_for(doors: dict[str, int], code: str) -> int:
    try:
        return doors[code]
    except KeyError as error:
        raise UnknownCode(code) from error


# expect: ok
def collect(doors: dict[str, int], code: str) -> str:
    try:
        door = door_for(doors, code)
    except LookupError:
        return "wrong code"
    del doors[code]
    return f"door {door} is open"


# expect: abort key
# witness: recall({}, "4711")
def recall(doors: dict[str, int], code: str) -> str:
    try:
        message = f"empty door {door_for(doors, code)}"
    except LockerError:
        message = "already collected"
    del doors[code]
    return message


def claim_door(free: list[int], nearby: list[str]) -> int:
    if not free:
        raise NoRoom(nearby)
    return free.pop()


# expect: ok
def deliver(free: list[int], nearby: list[str]) -> str:
    try:
        return f"door {claim_door(free, nearby + ['the depot'])}"
    except NoRoom as full:
        return f"try {full.alternatives[0]}"


# expect: abort index
# witness: accept_return([], [])
def accept_return(free: list[int], nearby: list[str]) -> str:
    try:
        return f"door {claim_door(free, nearby)}"
    except NoRoom as full:
        return f"try {full.alternatives[0]}"


def route_minutes(legs: dict[str, str], stops: list[str]) -> int:
    if not stops:
        return 0
    return int(legs[stops[0]]) + route_minutes(legs, stops[1:])


# expect: ok
def morning_round(legs: dict[str, str], stops: list[str]) -> int | None:
    try:
        return route_minutes(legs, stops[:20])
    except (KeyError, ValueError):
        return None


# expect: abort value
# witness: evening_round({"mill": "soon"}, ["mill"])
def evening_round(legs: dict[str, str], stops: list[str]) -> int | None:
    try:
        return route_minutes(legs, stops[:20])
    except LookupError:
        return None


def check_weight(grams: int) -> None:
    if grams > 20_000:
        raise LockerError("too heavy")


# expect: ok
def load_next(trolley: list[int], van: list[int]) -> int:
    if not trolley:
        return 0
    grams = trolley.pop()
    try:
        check_weight(grams)
    except LockerError:
        trolley.append(grams)
        return trolley[-1]
    van.append(grams)
    return van[-1]


# expect: abort index
# witness: unload_next([25000], [])
def unload_next(van: list[int], trolley: list[int]) -> int:
    if not van:
        return 0
    try:
        grams = van.pop()
        check_weight(grams)
    except LockerError:
        return van[-1]
    trolley.append(grams)
    return trolley[-1]


def shelves_needed(parcels: int, per_shelf: int, faults: list[str]) -> int:
    try:
        return -(-parcels // per_shelf)
    except ArithmeticError:
        faults.append("a shelf of no size")
        raise


# expect: ok
def plan_wall(parcels: int, per_shelf: int) -> str:
    faults: list[str] = []
    try:
        return f"{shelves_needed(parcels, per_shelf, faults)} shelves"
    except ZeroDivisionError:
        return faults[0]


# expect: abort division-by-zero
# witness: plan_annex(10, 0)
def plan_annex(parcels: int, per_shelf: int) -> str:
    faults: list[str] = []
    shelves = shelves_needed(parcels, per_shelf, faults)
    return faults[0] if faults else f"{shelves} shelves"
