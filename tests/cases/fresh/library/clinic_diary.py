# datetime, Decimal and Fraction, with logging and time between a guard and its use.
"""Appointments and doses at a vet's clinic."""

import logging
import time
from datetime import date, datetime, timedelta
from decimal import Decimal
from fractions import Fraction

logger = logging.getLogger("clinic")

QUARTERS = ["winter", "spring", "summer", "autumn"]


# expect: ok
def vaccination_round(visit: date) -> str:
    return f"{QUARTERS[(visit.month - 1) // 3]} {visit.year}"


# expect: abort index
# witness: worming_round(date(2024, 12, 1))
def worming_round(visit: date) -> str:
    return f"{QUARTERS[visit.month // 3]} {visit.year}"


# expect: ok
def start_of_slot(arrival: datetime) -> datetime:
    return arrival.replace(minute=arrival.minute // 15 * 15, second=0, microsecond=0)


# expect: abort value
# witness: end_of_slot(datetime(2024, 5, 1, 9, 50))
def end_of_slot(arrival: datetime) -> datetime:
    return arrival.replace(minute=arrival.minute // 15 * 15 + 15, second=0, microsecond=0)


# expect: ok
def birth_date(typed: str) -> date | None:
    try:
        return date.fromisoformat(typed.strip())
    except ValueError:
        logger.warning("cannot read the date %r", typed)
        return None


# expect: abort value
# witness: neutering_date("last spring")
def neutering_date(typed: str) -> date | None:
    if not typed:
        logger.info("no date given")
        return None
    return datetime.strptime(typed, "%d/%m/%Y").date()


# expect: ok
def doses_per_day(gap: timedelta) -> int:
    if gap < timedelta(hours=1):
        logger.warning("a gap of %s is too short", gap)
        return 24
    return timedelta(days=1) // gap


# expect: abort division-by-zero
# witness: daily_weight_gain(300, date(2024, 5, 1), date(2024, 5, 1))
def daily_weight_gain(grams: int, first: date, last: date) -> Decimal:
    if last < first:
        return Decimal(0)
    logger.debug("worked out at %s", time.time())
    return Decimal(grams) / (last - first).days


# expect: ok
def tablets_per_dose(milligrams: int, strength: int) -> str:
    if strength <= 0:
        return "ask the vet"
    tablets = Fraction(milligrams, strength)
    whole, part = divmod(tablets.numerator, tablets.denominator)
    return f"{whole} and {part}/{tablets.denominator}"


# expect: abort division-by-zero
# witness: doses_per_tablet(0, 50)
def doses_per_tablet(milligrams: int, strength: int) -> str:
    if strength <= 0:
        return "ask the vet"
    tablets = Fraction(milligrams, strength)
    return str(1 / tablets)
