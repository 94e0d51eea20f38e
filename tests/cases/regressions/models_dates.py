# Arguments that the models of `datetime` took, and CPython does not. A call that is `unknown` fails under CPython.
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal


# expect: ok
def first_of_month(day: date) -> int:
    return 10 // day.replace(day=1).day


# expect: unknown
def month_of_none(day: date) -> date:
    return day.replace(month=None)


# expect: ok
def in_utc(moment: datetime) -> None:
    assert moment.replace(tzinfo=timezone.utc).tzinfo is not None
    assert moment.replace(tzinfo=None).tzinfo is None


# expect: unknown
def zone_of_true(moment: datetime) -> datetime:
    return moment.replace(tzinfo=True)


# expect: unknown
def zone_by_name() -> datetime:
    return datetime.now("UTC")


# expect: unknown
def zone_by_hours() -> time:
    return time(12, tzinfo=1)


# expect: ok
def hours_of_int() -> timedelta:
    return timedelta(hours=2)


# expect: unknown
def hours_of_decimal() -> timedelta:
    return timedelta(hours=Decimal(2))


# expect: ok
def divided_by_day_scaled() -> float:
    return timedelta(1) / (timedelta(1) * 2)


# expect: abort division-by-zero
# witness: divided_by_nothing_scaled()
def divided_by_nothing_scaled() -> float:
    return timedelta(1) / (timedelta(0) * 1e22)


# expect: ok
def distinct_fields(text: str) -> None:
    try:
        datetime.strptime(text, "%Y-%m-%d %H:%M")
    except ValueError:
        pass


# It raises `re.error`.
# expect: unknown
def repeated_field(text: str) -> None:
    try:
        datetime.strptime(text, "%Y-%m-%d %H:%m")
    except ValueError:
        pass
