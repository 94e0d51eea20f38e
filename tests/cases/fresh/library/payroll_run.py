# datetime, Decimal and Fraction: leap days, spans of zero, NaN amounts, and logging that changes nothing.
"""Shifts and pay slips of a monthly payroll."""

import logging
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
from gettext import gettext as _

logger = logging.getLogger("payroll")

QUARTERS = ("first", "second", "third", "fourth")


# expect: ok
def tax_quarter(payday: date) -> str:
    opens = date(payday.year, (payday.month - 1) // 3 * 3 + 1, 1)
    return f"{QUARTERS[(payday.month - 1) // 3]} quarter, from {opens:%d %B}"


# expect: abort value
# witness: anniversary(date(2020, 2, 29), date(2023, 1, 1))
def anniversary(hired: date, today: date) -> date:
    return hired.replace(year=today.year)


# expect: ok
def clock_out(start: time, minutes: int) -> time:
    hours, minute = divmod(start.hour * 60 + start.minute + minutes, 60)
    return time(hours % 24, minute)


# expect: abort value
# witness: break_due(time(22, 0))
def break_due(start: time) -> time:
    return time(start.hour + 4, start.minute)


# expect: ok
def share_worked(worked: timedelta, contracted: timedelta) -> float:
    if not contracted:
        logger.info(_("zero-hours contract"))
        return 1.0
    logger.debug(_("worked %s of %s"), worked, contracted)
    return worked / contracted


# expect: abort division-by-zero
# witness: day_rate(100, date(2024, 5, 1), date(2024, 5, 1))
def day_rate(pence: int, first: date, last: date) -> Fraction:
    if last < first:
        raise ValueError(_("the period ends before it starts"))
    logger.debug("period from %s to %s", first, last)
    return Fraction(pence) / (last - first).days


# expect: ok
def stamped_at(stamp: str) -> datetime | None:
    try:
        return datetime.strptime(stamp, "%Y-%m-%d %H:%M")
    except ValueError:
        logger.exception("unreadable stamp %r", stamp)
        return None


# expect: abort division-by-zero
# witness: part_time_share("1/0")
def part_time_share(written: str) -> Fraction:
    try:
        return Fraction(written)
    except ValueError:
        return Fraction(1)


# expect: ok
def pension_contribution(pence: int) -> Decimal:
    pensionable = Decimal(max(0, min(pence, 418_900))) / 100
    return (pensionable * Decimal("0.05")).quantize(Decimal("0.01"), rounding=ROUND_HALF_UP)


# expect: abort value
# witness: whole_pounds(Decimal("NaN"))
def whole_pounds(amount: Decimal) -> int:
    if amount.is_infinite():
        raise ValueError(_("not an amount"))
    return int(amount)
