# Coroutines: exceptions through await, async for, async with, and generator expressions read late.
"""The boarding gate of a car ferry."""

from collections.abc import AsyncIterator


class NotBooked(Exception):
    pass


async def booked_length(bookings: dict[str, int], plate: str) -> int:
    if plate not in bookings:
        raise NotBooked(plate)
    return bookings[plate]


# expect: ok
async def lane_for(bookings: dict[str, int], plate: str) -> str:
    try:
        metres = await booked_length(bookings, plate)
    except NotBooked:
        return "standby"
    return ("cars", "lorries")[int(metres > 6)]


# expect: abort unbound
# witness: import asyncio; asyncio.run(fare_for({}, "AB12", []))
async def fare_for(bookings: dict[str, int], plate: str, standby: list[str]) -> int:
    try:
        metres = await booked_length(bookings, plate)
    except NotBooked:
        standby.append(plate)
    return 900 * metres


async def weighed(axle_loads: list[int]) -> AsyncIterator[int]:
    for load in axle_loads:
        if load > 0:
            yield load


# expect: ok
async def vehicles_per_deck(axle_loads: list[int], limit: int) -> list[int]:
    return [limit // load async for load in weighed(axle_loads)]


# expect: abort division-by-zero
# witness: import asyncio; asyncio.run(mean_axle_load([0]))
async def mean_axle_load(axle_loads: list[int]) -> int:
    if not axle_loads:
        return 0
    total = count = 0
    async for load in weighed(axle_loads):
        total += load
        count += 1
    return total // count


class Ramp:
    def __init__(self) -> None:
        self.lanes_open = 0

    async def __aenter__(self) -> "Ramp":
        self.lanes_open = 2
        return self

    async def __aexit__(self, *details: object) -> None:
        self.lanes_open = 0


# expect: ok
async def boarding_minutes(vehicles: int) -> int:
    async with Ramp() as ramp:
        return vehicles // ramp.lanes_open


# expect: abort division-by-zero
# witness: import asyncio; asyncio.run(landing_minutes(40))
async def landing_minutes(vehicles: int) -> int:
    async with Ramp() as ramp:
        waiting = max(vehicles, 0)
    return waiting // ramp.lanes_open


# expect: ok
def close_sailing(lengths: dict[str, int], boarded: list[str]) -> int:
    metres = [lengths[plate] for plate in boarded if plate in lengths]
    lengths.clear()
    return sum(metres)


# expect: abort key
# witness: cancel_sailing({"AB12": 4}, ["AB12"])
def cancel_sailing(fares: dict[str, int], waiting: list[str]) -> int:
    paid = [plate for plate in waiting if plate in fares]
    refunds = (fares[plate] for plate in paid)
    fares.clear()
    return sum(refunds)


# expect: ok
def next_departure(timetable: list[int], now: int) -> str:
    minute = next((minute for minute in timetable if minute > now), None)
    return "tomorrow" if minute is None else f"in {minute - now} minutes"


# expect: abort stop-iteration
# witness: previous_departure([600], 600)
def previous_departure(timetable: list[int], now: int) -> str:
    if not any(minute <= now for minute in timetable):
        return "yesterday"
    minute = next(minute for minute in reversed(timetable) if minute < now)
    return f"{now - minute} minutes ago"
