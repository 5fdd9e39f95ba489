"""Parse numbers as people and spreadsheets write them, with one decimal mark for a column."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise_core.data.values.cells import (
    NA_WORDS,
    matches_regex,
    sample_evenly,
    set_null,
    strings,
    to_mask,
)

# A leading zero, or more digits than a float holds exactly, marks a code.
CODE = r"^0\d[\d.,]*$|^\d{16,}$"
_LARGEST = 1e15  # from here on, a number may have such digits
_FIRST_CELLS = 2000  # these must prove the decimal mark of plain numbers

_CODES = "USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ZAR"
_CURRENCY = rf"(?:(?:US|AU|CA|NZ|HK|[ACRS])?\p{{Sc}}|{_CODES}|kr\.?|zł|Kč|Fr\.|Rs\.?)"
_UNIT = rf"{_CURRENCY}|%"
_MEASURE = (
    r"\d ?(?P<unit>[kmµ]?g|[kcmµ]?m[²³23]?|m?l|lb|oz|ft|mi|km/h|mph|kWh?|°[CF]?|bpm|mmHg|[KMGT]B"
    r"|ms|sec|min|h|hr|hour|day|week|month|year|yr)s?$"
)
_MARKS = {".": r"\.", ",": ","}
_AMBIGUOUS = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"
_MISSING = strings({"", "?", *NA_WORDS, *map(str.upper, NA_WORDS), "NaN", "None", "Null"})


@dataclass(frozen=True, eq=False)
class ParsedNumbers:
    """The result of parsing texts as numbers."""

    values: np.ndarray  # NaN where a text is not a finite number
    decimal: str | None  # the mark, if the texts themselves prove it
    doubtful: np.ndarray | None  # where the other mark gives another number, if unproved
    numeric: np.ndarray  # looks like a number under either mark
    decorated: np.ndarray  # needed more than reading digits and a point
    units: tuple[str, ...]  # the currency and percent signs that were dropped


def cast_plain_numbers(column: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, str | None] | None:
    """Cast bare numbers with Arrow, giving the values and any proved decimal mark; else None."""
    # A failing cast of the whole column is slow, so a few cells are tried first.
    sample = column[:_FIRST_CELLS]
    gaps = bool(to_mask(pc.is_in(sample, _MISSING)).any())
    if _cast(sample[:20], gaps) is None or _cast(sample, gaps) is None:
        return None
    values = _cast(column, gaps)
    if values is None and (gaps or (values := _cast(column, gaps=True)) is None):
        return None
    if not max(-np.fmin.reduce(values), np.fmax.reduce(values)) < _LARGEST:
        return None  # infinities, codes, or nothing at all
    if _has_leading_zero(column):
        return None
    proved = matches_regex(sample, r"\.\d") & ~matches_regex(sample, _AMBIGUOUS)
    if proved.any():
        return values, "."
    return None if to_mask(pc.match_substring(column, ".")).any() else (values, None)


def _has_leading_zero(column: pa.Array | pa.ChunkedArray) -> bool:
    zeros = column.filter(pc.starts_with(column, "0"))
    longer = pc.and_not(pc.greater(pc.binary_length(zeros), 1), pc.starts_with(zeros, "0."))
    return bool(matches_regex(zeros.filter(longer), r"^0[\dxX]").any())


def _cast(column: pa.Array | pa.ChunkedArray, gaps: bool) -> np.ndarray | None:
    if gaps:
        column = set_null(column, to_mask(pc.is_in(column, _MISSING)))
    try:
        return np.require(pc.cast(column, pa.float64()), requirements="W")
    except pa.ArrowInvalid:
        return None


def read_numbers(texts: pa.Array, decimal: str = ".") -> ParsedNumbers:
    """Parse numbers. `decimal` is the mark to assume where the texts allow both."""
    bare = texts
    has_symbols = matches_regex(texts, r"[^\d.,eE+\-]|-$")
    units: tuple[str, ...] = ()
    if has_symbols.any():
        found = pc.extract_regex(texts.filter(has_symbols), f"(?P<unit>{_UNIT})")
        bare = _strip_symbols(_strip_unit(texts))
    by_mark = {mark: _parse_with_mark(bare, mark) for mark in _MARKS}
    read = {mark: ~np.isnan(values) for mark, values in by_mark.items()}
    numeric = read["."] | read[","]
    proofs = {mark: int((numeric & ~read[other_mark(mark)]).sum()) for mark in _MARKS}
    proved = proofs["."] != proofs[","]
    if proved:
        decimal = max(proofs, key=lambda mark: proofs[mark])
    values = by_mark[decimal]
    differ = read["."] & read[","] & (by_mark["."] != by_mark[","])
    if has_symbols.any():
        signs = found.filter(read[decimal][has_symbols]).drop_null().field("unit")
        units = tuple(pc.unique(signs).to_pylist())
    grouped = matches_regex(bare, r"," if decimal == "." else r"[.,]")
    return ParsedNumbers(
        values=values,
        decimal=decimal if proved else None,
        doubtful=differ if differ.any() and not proved else None,
        numeric=numeric,
        decorated=read[decimal] & (has_symbols | grouped),
        units=units,
    )


def other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def _strip_unit(texts: pa.Array) -> pa.Array:
    """Drop only the commonest unit, so that 3 days and 3 weeks never become one number."""
    units = pc.extract_regex(texts, _MEASURE).drop_null().field("unit")
    if not len(units):
        return texts
    unit = Counter(sample_evenly(units, 1000).to_pylist()).most_common(1)[0][0]
    plural = "s?" if len(unit) > 1 else ""
    return pc.replace_substring_regex(texts, rf"(\d) ?{unit}{plural}$", r"\1")


def _strip_symbols(texts: pa.Array) -> pa.Array:
    """Drop currency and percent signs, and put a negative's minus in front."""
    if matches_regex(texts, "[０-９]").any():
        texts = pc.utf8_normalize(texts, "NFKC")
    for pattern, replacement in (
        (r"[\p{Zs}]+", " "),
        (
            rf"^(?:{_CURRENCY} ?[-–—]{{1,2}}|[-–—]{{1,2}} ?{_CURRENCY})$",
            "0",
        ),  # the Accounting format
        (r"[−–]", "-"),
        (rf"^([(+-]?) ?(?:{_UNIT}) ?", r"\1"),
        (rf" ?(?:{_UNIT})(\)?)$", r"\1"),
        (r"^\( ?([\d.,' ’]*\d) ?\)$|^([\d.,' ’]*\d)-$", r"-\1\2"),
        (r"^([+-]) ", r"\1"),
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return texts


def _parse_with_mark(texts: pa.Array, decimal: str) -> np.ndarray:
    """Parse with this decimal mark; NaN where a text is no number under it."""
    point, group = _MARKS[decimal], _MARKS[other_mark(decimal)]
    # Groups of three, or the Indian 12,34,567.
    whole = rf"\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:{group}\d\d)+{group}\d{{3}}"
    number = rf"^[+-]?(?:(?:{whole})(?:{point}\d*)?|{point}\d+)(?:[eE][+-]?\d+)?$"
    valid = matches_regex(texts, number)
    digits = pc.replace_substring_regex(texts.filter(valid), f"[{group} '’]", "")
    values = np.full(len(texts), np.nan)
    values[valid] = np.asarray(pc.cast(pc.replace_substring(digits, decimal, "."), pa.float64()))
    values[np.isinf(values)] = np.nan
    return values
