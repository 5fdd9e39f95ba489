"""Find sentinel values: numbers such as 999 or -200 that stand for "no answer"."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.findings import Finding, Fix
from foldwise_core.recipe import Rename
from foldwise_core.wording import join_words, pluralise, quote

_NINES = re.compile(r"9{2,}(\.9+)?")
_HIGH_CODE = re.compile(r"[789]|9+[5-9]|9{2,}\.9+|7{2,}|8{2,}")
_LOW_CODE = re.compile(r"-([1-9]|9+[5-9]|9+\.9+|999\.25|6{2,}|7{2,}|8{2,}|[129]00+|32768)")
_MAX_CODES = 5  # at one end of a column
_MIN_ROWS = 10


def missing_code_findings(columns: Iterable[Column]) -> Iterator[Finding]:
    """One finding for each set of codes, naming every column that holds it."""
    by_codes = defaultdict(list)
    for column in columns:
        if column.kind == "number" and (codes := find_missing_codes(column.values.to_numpy())):
            by_codes[codes].append(column)
    for codes, holders in by_codes.items():
        yield _finding(codes, holders)


def find_missing_codes(values: np.ndarray) -> tuple[float, ...]:
    """The extreme values that are written like codes and stand apart from all the others."""
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    if not (_LOW_CODE.fullmatch(_label(low)) or _HIGH_CODE.fullmatch(_label(high))):
        return ()
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    lows, highs = _count_codes(distinct, _LOW_CODE), _count_codes(distinct[::-1], _HIGH_CODE)
    # Codes at one end would stretch the range that those at the other are measured against.
    choices = [(a, b) for a in range(lows + 1) for b in range(highs + 1) if a or b]
    for below, above in sorted(choices, key=sum, reverse=True):
        end = len(distinct) - above
        rest, rest_counts = distinct[below:end], counts[below:end]
        if end - below < 2 or rest_counts.sum() < _MIN_ROWS:
            continue
        if below and not _are_low_codes(distinct[:below], counts[:below], rest, rest_counts):
            continue
        if above and not _are_high_codes(distinct[end:], counts[end:], rest, rest_counts):
            continue
        return tuple(np.r_[distinct[:below], distinct[end:]].tolist())
    return ()


def _label(value: float) -> str:
    return f"{value:.15g}"


def _count_codes(ordered: np.ndarray, pattern: re.Pattern[str]) -> int:
    """How many of the first values are written like codes."""
    fits = [bool(pattern.fullmatch(_label(value))) for value in ordered[:_MAX_CODES]]
    return [*fits, False].index(False)


def _are_low_codes(
    codes: np.ndarray, counts: np.ndarray, rest: np.ndarray, rest_counts: np.ndarray
) -> bool:
    gap, span = rest[0] - codes[-1], np.ptp(rest)
    if codes[-1] <= -7 and gap >= span:
        return bool(counts.sum() > 1 or gap >= 3 * span)
    if rest[0] < 0 or counts.sum() < 3:
        return False
    if codes[-1] <= -7:
        return True
    # -1 can be the end of a scale, or of a difference, unless it outnumbers its neighbours.
    return bool(
        len(rest) > 10 and counts.max() > 3 * max(rest_counts[rest < 3].max(initial=0), 1.5)
    )


def _are_high_codes(
    codes: np.ndarray, counts: np.ndarray, rest: np.ndarray, rest_counts: np.ndarray
) -> bool:
    gap, span, rows = codes[0] - rest[-1], np.ptp(rest), counts.sum()
    if codes[0] < 10:  # 8 and 9 after the answers 1 to 5
        is_scale = rest[0] >= 0 and rest[-1] <= 5 and (np.diff(rest) == 1).all()
        common = rows >= max(3, 0.02 * rest_counts.sum())
        return bool(is_scale and codes[-1] >= 9 and gap >= 3 and common)
    if (np.floor(rest) % 10 == 9).mean() >= 0.5:  # prices: 19, 49, 99
        return False
    if rows < 3 or not _NINES.fullmatch(_label(codes[-1])):
        return bool(gap >= 3 * span)
    # An age of 99 after 79 is near enough to be real, unless it is also far too common.
    spike = counts.max() >= max(5, 3 * rest_counts[-5:].mean()) and len(rest) > 10
    return bool(gap >= span or (gap >= 0.1 * span and spike))


def _finding(codes: tuple[float, ...], columns: list[Column]) -> Finding:
    first, *others = columns
    is_code = first.values.isin(codes)
    rest, labels = first.values[~is_code], [_label(code) for code in codes]
    seen = (
        f"Column {quote(first.name)} holds a number far from its other values in "
        f"{pluralise(is_code.sum(), 'row')}, first in row {is_code.argmax() + 1:,}."
    )
    if others:
        seen += f" The same stands out in {join_words(quote(c.name) for c in others)}."
    return Finding(
        code="missing_code",
        level="warning",
        seen=seen,
        examples=f"{quote(first.name)} holds {join_words(labels)} there, while its other values "
        f"run from {rest.min():.7g} to {rest.max():.7g}.",
        why='Such a number is often a code for "no answer". Taken as an amount, it misleads the '
        "models, and can look like a leak where the target has it in the same rows.",
        advice="If it is a code, count it as missing.",
        column=first.name,
        fix=Fix(
            label=f"Count {join_words(labels)} as missing",
            steps=tuple(Rename(column.name, dict.fromkeys(labels)) for column in columns),
        ),
    )
