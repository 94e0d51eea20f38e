"""Postage by service and parcel size."""
from enum import Enum, auto


class Service(Enum):
    ECONOMY = auto()
    TRACKED = auto()
    COURIER = auto()


BASE_PENCE = {Service.ECONOMY: 285, Service.TRACKED: 410, Service.COURIER: 990}
COVER_POUNDS = {Service.TRACKED: 100, Service.COURIER: 750}
GRAMS_PER_STEP = {Service.ECONOMY: 1000, Service.TRACKED: 500, Service.COURIER: 250}
DAYS_IN_TRANSIT = {Service.ECONOMY: 4, Service.TRACKED: 2, Service.COURIER: 0}


# expect: ok
def postage(service: Service, grams: int) -> int:
    steps = grams // GRAMS_PER_STEP[service]
    return BASE_PENCE[service] + 40 * steps


# expect: abort division-by-zero
# witness: miles_per_day(Service.COURIER, 80)
def miles_per_day(service: Service, miles: int) -> int:
    return miles // DAYS_IN_TRANSIT[service]


# expect: ok
def is_covered(service: Service, value: int) -> bool:
    if service is Service.ECONOMY:
        return False
    return value <= COVER_POUNDS[service]


# expect: abort key
# witness: payout(Service.ECONOMY, 30)
def payout(service: Service, value: int) -> int:
    if value <= 20:
        return value
    return min(value, COVER_POUNDS[service])


# expect: ok
def price_list() -> list[str]:
    return [f"{service.name.title()}: {BASE_PENCE[service]}p" for service in Service]


# expect: abort key
# witness: cover_list()
def cover_list() -> list[str]:
    return [f"{service.name.title()}: {COVER_POUNDS[service]}" for service in Service]
