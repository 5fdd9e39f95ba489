"""Parse dates in their common formats, with one order of day and month for a whole column."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.column_names import name_words
from foldwise_core.data.values.cells import LETTER, matches_regex, sample_evenly, strings, to_mask

NO_DATE = np.datetime64("NaT", "us")
ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?$"

# English, German, French, Spanish, Italian, Portuguese and Dutch.
_MONTHS = (
    "jan january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
    "feb february februar févr fév février febrero febbraio fev fevereiro februari",
    "mar march mär märz mrz mars marzo março mrt maart",
    "apr april avr avril abr abril aprile",
    "may mai mayo mag maggio maio mei",
    "jun june juni juin junio giu giugno junho",
    "jul july juli juil juillet julio lug luglio julho",
    "aug august août ago agosto augustus",
    "sep sept september septembre septiembre set settembre setembro",
    "oct october okt oktober octobre octubre ott ottobre out outubro",
    "nov november novembre noviembre novembro",
    "dec december dez dezember déc décembre dic diciembre dicembre dezembro",
)
_MONTH_OF = {name: n for n, names in enumerate(_MONTHS, 1) for name in names.split()}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? | at |:)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?"
    r" ?(?P<half>[ap]\.?m\.?)? ?(?:z|utc|msk|me[s]?z|[a-z]{1,4}t)? ?"
    r"(?:[+\-−]\d\d?:?(?:\d\d)?)?"
    r"(?: ?\([^()]*\)| [a-z]{1,4}t| utc)?)?"
)
# Java and Unix put the year last: Thu Feb 22 13:57:54 EST 2024.
_YEAR_LAST = r"^([a-z]{3} [a-z]{3} \d\d?) (\d\d:\d\d:\d\d(?: \S+)?) (\d{4})$"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er)?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NAME = rf"(?P<name>{LETTER}+)\.?"
_MONTH_SHORT_YEAR = rf"{_NAME}(?:[-/ ]| ?['’])(?P<year>\d\d)"
# `day` and `month` swap places under the last two if the month comes first.
_PATTERNS = (
    r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)[日.]?",
    rf"{_DAY}(?:[-/ ]|\. ?| of | de )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
    rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
    rf"{_NAME}[-/ ](?P<year>\d{{4}})",
    _MONTH_SHORT_YEAR,
    r"(?P<year>(?:19|20)\d\d)-(?P<month>\d\d)",
    r"(?P<month>\d\d)/(?P<year>(?:19|20)\d\d)",
    rf"(?P<day>\d\d?)[-/](?P<month>\d\d?)[-/]{_YEAR}",
    rf"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?{_YEAR}",
)
_SERIAL = r"^[1-5]\d{4}(\.\d+)?$"  # 1927 to 2064
_DATE_NAME = re.compile(r"(?<!to )\b(date(time)?|birthdate|dte\w*|dob|datum|fecha)\b|^day$")
_BIRTH_NAME = re.compile(r"birth|\b(dob|d o b|born|bday|geb)\b|gebur|geboor|naiss|nacim|nasc|urodz")
_FUTURE_NAME = re.compile(
    r"expir|matur|\b(due|end|until|renewal|retirement)\b|ablauf|venc|échéance"
)
_VERSION = r"^(\d\.\d\d?|\d\d\.\d)\.\d\d$"  # 1.2.10 is more often a version than a date


@dataclass(frozen=True, eq=False)
class Dates:
    """The result of parsing texts as dates."""

    values: np.ndarray  # datetime64[us]; NaT where a text is not a date
    day_first: bool | None = None  # the order, if the texts themselves prove it
    doubtful: np.ndarray | None = None  # where the other order gives another date, if unproved
    short_years: np.ndarray | None = None  # where the year has two digits


def read_dates(
    texts: pa.Array, day_first: bool = True, numbered: bool = False, name: str = ""
) -> Dates:
    """Parse dates. A time keeps the clock that it shows, whatever its zone.

    `day_first` is the order to assume where the texts allow both. `numbered` says that the texts
    are known to be dates, so that bare numbers count. The column's `name` hints at the century.
    """
    texts = _from_numbers(texts) if numbered else texts
    if matches_regex(texts, ISO).all():
        try:
            return Dates(np.array(pc.cast(texts, pa.timestamp("us"))))
        except pa.ArrowInvalid:
            pass  # such as 30 February, which the slower way marks as unreadable
    lower = pc.replace_substring_regex(pc.utf8_lower(texts), r"\p{Zs}+", " ")
    lower = pc.replace_substring_regex(lower, _YEAR_LAST, r"\1 \3 \2")
    short_years = np.zeros(len(texts), dtype=bool)
    by_order = {order: np.full(len(texts), NO_DATE) for order in (True, False)}
    left = np.flatnonzero(~matches_regex(texts, _VERSION))
    for pattern in _PATTERNS:
        if not len(left):
            break
        found = pc.extract_regex(lower.take(left), f"^{_WEEKDAY}{pattern}{_TIME}$")
        fits = to_mask(found.is_valid())
        if fits.any():
            parts = found.filter(fits)
            if pattern == _MONTH_SHORT_YEAR and not numbered and _are_days(parts.field("year")):
                continue
            by_order[True][left[fits]] = _to_timestamps(parts, False, name)
            by_order[False][left[fits]] = _to_timestamps(parts, pattern in _PATTERNS[-2:], name)
            short_years[left[fits]] = matches_regex(parts.field("year"), r"^\d\d$")
            left = left[~fits]
    read = {order: ~np.isnat(values) for order, values in by_order.items()}
    if read[True].sum() != read[False].sum():
        day_first = bool(read[True].sum() > read[False].sum())
        return Dates(values=by_order[day_first], day_first=day_first, short_years=short_years)
    differ = read[True] & read[False] & (by_order[True] != by_order[False])
    return Dates(
        values=by_order[day_first],
        doubtful=differ if differ.any() else None,
        short_years=short_years,
    )


def _are_days(numbers: pa.Array) -> bool:
    """Whether the 19 of Mar-19 is a day, since the column's numbers fill the range of a month."""
    distinct = np.asarray(pc.cast(pc.unique(numbers), pa.int64()))
    return bool(len(distinct) > 12 and distinct.min() >= 1 and 29 <= distinct.max() <= 31)


def _full_years(years: np.ndarray, name: str) -> np.ndarray:
    """Two-digit years run to 2049, or to this year for births, unless that splits the column."""
    words, short = " ".join(name_words(name)), years < 100
    last = date.today().year if _BIRTH_NAME.search(words) else 2049
    full = np.where(short, last - (last - years) % 100, years)
    distinct = np.unique(full[short])
    if len(distinct) < 2:
        return full
    gaps, wrapped_gap = np.diff(distinct), distinct[0] + 100 - distinct[-1]
    if wrapped_gap > 10 or gaps.max() < 2 * wrapped_gap + 5:
        return full
    # 34 to 77 is one run of years, not two at opposite ends of a century.
    later = short & (full > distinct[gaps.argmax()])
    if _FUTURE_NAME.search(words):
        return np.where(short & ~later, full + 100, full)
    return np.where(later, full - 100, full)


def _from_numbers(texts: pa.Array) -> pa.Array:
    """Rewrite 2024, 20240131 and a spreadsheet's serial day 45322 as ISO text."""
    texts = pc.replace_substring_regex(texts, r"^((?:19|20)\d\d)(\d\d)(\d\d)$", r"\1-\2-\3")
    texts = pc.replace_substring_regex(texts, r"^((?:19|20)\d\d)$", r"\1-01-01")
    serial = matches_regex(texts, _SERIAL)
    if not serial.any():
        return texts
    seconds = np.rint(np.asarray(pc.cast(texts.filter(serial), pa.float64())) * 86_400)
    timestamps = np.datetime64("1899-12-30", "s") + seconds.astype("timedelta64[s]")
    return pc.replace_with_mask(texts, pa.array(serial), pc.cast(pa.array(timestamps), pa.string()))


def has_date_name(name: str) -> bool:
    """Whether a column name contains a word for a date."""
    return bool(_DATE_NAME.search(" ".join(name_words(name))))


def holds_date_serials(name: str, texts: pa.Array) -> bool:
    """Whether the column is named as dates are, and its numbers could all stand for dates."""
    if not has_date_name(name):
        return False
    some = sample_evenly(texts, 200)
    filled = some.filter(matches_regex(some, r"\d"))
    pattern = rf"{_SERIAL}|^(19|20)\d\d[01]\d[0-3]\d$"
    return len(filled) > 0 and bool(matches_regex(filled, pattern).all())


def _to_timestamps(parts: pa.StructArray, swap: bool, name: str) -> np.ndarray:
    """Timestamps from the named groups of a pattern; NaT where they make no date."""

    def number(field: str, default: int = 0) -> np.ndarray:
        if field not in parts.type.names:
            return np.full(len(parts), float(default))
        texts = parts.field(field)
        return np.array(pc.cast(pc.if_else(pc.equal(texts, ""), str(default), texts), pa.float64()))

    year, month, day = number("year"), number("month"), number("day", 1)
    if "name" in parts.type.names:
        indices = pc.fill_null(pc.index_in(parts.field("name"), strings(_MONTH_OF)), -1)
        month = np.array([*_MONTH_OF.values(), 0])[np.asarray(indices)]
    if swap:
        day, month = month, day
    year = _full_years(year, name)
    hour, minute, second = number("hour"), number("minute"), number("second")
    valid = (month >= 1) & (month <= 12) & (hour <= 24) & (minute < 60) & (second < 61)
    half = parts.field("half")
    hour = np.where(matches_regex(half, "m"), hour % 12 + 12 * matches_regex(half, "p"), hour)
    months = ((year - 1970) * 12 + month - 1).astype(np.int64).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype(np.int64)
    valid &= days.astype("datetime64[M]") == months
    micros = np.rint(((hour * 60 + minute) * 60 + second) * 1e6).astype("timedelta64[us]")
    return np.where(valid, days + micros, NO_DATE)
