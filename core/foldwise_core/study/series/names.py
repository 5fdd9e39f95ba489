"""What a column's name says of it in a table of series."""

from __future__ import annotations

from foldwise_core.data.column_names import name_words

_LEVELS = (
    "price prices temp temperature celsius rate ratio percent percentage pct share avg average "
    "mean median balance stock inventory level index score rating headcount population "
    "subscribers members close open speed pressure humidity per"
)
_FLOWS = (
    "sales sold revenue turnover amount qty quantity count cnt demand volume traffic spend cost "
    "income profit usage consumption production output rainfall footfall total umsatz menge "
    "anzahl orders units visits views calls tickets bookings passengers"
)
_CALENDAR = "weekday dow day dayofweek week weekend month quarter year yr hour of name no number is"


def is_level(name: str) -> bool:
    """Whether it is a state, such as a price, which cannot be added up over time."""
    return "%" in name or not set(name_words(name)).isdisjoint(_LEVELS.split())


def is_plural(name: str) -> bool:
    last = (name_words(name) or [""])[-1]
    return len(last) > 3 and last.endswith("s") and not last.endswith(("ss", "us", "is", "values"))


def is_flow(name: str) -> bool:
    """Whether it is plainly a quantity that adds up over time, such as orders."""
    named = is_plural(name) or not set(name_words(name)).isdisjoint(_FLOWS.split())
    return named and not is_level(name)


def is_calendar(name: str) -> bool:
    """Whether it only repeats a part of the date."""
    return bool(words := set(name_words(name))) and words <= set(_CALENDAR.split())
