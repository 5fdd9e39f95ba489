"""Parse lengths of time and times of day as seconds."""

from __future__ import annotations

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.values.cells import matches_regex, to_mask

_SIGN = r"^(?P<sign>[-−])?"
_HALF = r" ?(?P<half>[ap]\.?m\.?|uhr|h|hrs)?$"
_SECONDS = r"(?P<seconds>[0-5]\d(?:[.,]\d+)?)"
# Days as Python, pandas, .NET and SPSS write them. Excel shows hours past 24 as January 1900.
_DAYS = r"(?:(?:1900-01-)?(?P<days>\d{1,5})(?: ?d(?:ays?)?,? ?|[ .:]))??"
_THREE_PARTS = rf"{_SIGN}{_DAYS}(?P<hours>\d{{1,6}}):(?P<minutes>[0-5]\d):{_SECONDS}{_HALF}"
_HOURS_MINUTES = rf"{_SIGN}(?P<hours>\d{{1,6}})[:h](?P<minutes>[0-5]\d){_HALF}"
_MINUTES_SECONDS = rf"{_SIGN}(?P<minutes>\d{{1,6}}):{_SECONDS}$"
_WHOLE_HOUR = r"^(?P<hours>0?\d|1[0-2]) ?(?P<half>[ap]\.?m\.?)$"
_EXCEL_DAYS = r"^1900-01-(?P<days>\d\d)$"
_AMOUNT = r"\d{1,9}(?:[.,]\d+)?"
# 1h 30m, 2 days 4 hours, and ISO 8601's PT1H30M.
_UNITS = (
    rf"{_SIGN}p?(?:(?P<days>{_AMOUNT}) ?d(?:ays?)?,? ?)?t?"
    rf"(?:(?P<hours>{_AMOUNT}) ?h(?:(?:ou)?rs?)?,? ?)?"
    rf"(?:(?P<minutes>{_AMOUNT}) ?m(?:in(?:ute)?s?)?,? ?)?"
    rf"(?:(?P<seconds>{_AMOUNT}) ?s(?:ec(?:ond)?s?)?)?$"
)
# A lone 5 m could be metres, and a lone 1900-01-01 is a date, so these alone prove nothing.
_UNMISTAKABLE = r"^[-−]?\d+ ?(:\d\d|[ap]\.?m\b|[dhm][a-z]*,? ?\d)|^\d{1,5}[ .]\d+:\d\d:|^pt?\d"
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


def read_durations(texts: pa.Array) -> np.ndarray:
    """Seconds, or seconds after midnight for a time of day; NaN where a text is neither."""
    values = np.full(len(texts), np.nan)
    lower = pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}+", " ")
    if not matches_regex(lower, _UNMISTAKABLE).any():
        return values
    two_parts = [_HOURS_MINUTES, _MINUTES_SECONDS]
    if _two_parts_are_minutes(lower):
        two_parts.reverse()
    values[matches_regex(lower, "^0$")] = 0
    left = np.flatnonzero(matches_regex(lower, r"\d"))
    for pattern in (_THREE_PARTS, *two_parts, _WHOLE_HOUR, _EXCEL_DAYS, _UNITS):
        found = pc.extract_regex(lower.take(left), pattern)
        fits = to_mask(found.is_valid())
        if fits.any():
            values[left[fits]] = _to_seconds(found.filter(fits))
            left = left[~fits]
    return values


def format_clock(seconds: float) -> str:
    """A length of time as hours:minutes:seconds, in which the hours may pass 24."""
    minutes, micros = divmod(round(abs(seconds) * 1e6), 60_000_000)
    sign = "-" if seconds < 0 else ""
    text = f"{sign}{minutes // 60}:{minutes % 60:02}:{micros / 1e6:09.6f}"
    return text.removesuffix(".000000")


def _two_parts_are_minutes(texts: pa.Array) -> bool:
    """Whether 12:30 is minutes and seconds, as it is beside 1:23.4, or between 0:45 and 1:02:03."""
    if matches_regex(texts, r"^\d+:\d\d[.,]\d+$").any():
        return True
    short = _field(pc.extract_regex(texts, r"^(?P<n>\d{1,6}):\d\d$").drop_null(), "n")
    long = _field(pc.extract_regex(texts, r"^(?P<n>\d{1,6}):\d\d:\d\d$").drop_null(), "n")
    return bool(len(short) and len(long) and long.max() < short.max())


def _field(parts: pa.StructArray, name: str) -> np.ndarray:
    """A named group as numbers, with 0 where it is absent."""
    if name not in parts.type.names:
        return np.zeros(len(parts))
    digits = pc.replace_substring(pc.utf8_lpad(parts.field(name), 1, "0"), ",", ".")
    return np.asarray(pc.cast(digits, pa.float64()))


def _to_seconds(parts: pa.StructArray) -> np.ndarray:
    amounts = {name: _field(parts, name) for name in _SECONDS_IN}
    if "half" in parts.type.names:
        hours, half = amounts["hours"], parts.field("half")
        on_dial = matches_regex(half, "m") & (hours <= 12)
        amounts["hours"] = np.where(on_dial, hours % 12 + 12 * matches_regex(half, "p"), hours)
    seconds = np.sum([amounts[name] * size for name, size in _SECONDS_IN.items()], axis=0)
    if "sign" in parts.type.names:
        seconds[matches_regex(parts.field("sign"), ".")] *= -1
    return seconds
