"""Summary statistics of a column, and its cells as display text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.cells import TextCells
from foldwise_core.data.values.labels import to_labels
from foldwise_core.wording import pluralise, quote

_MAX_BARS = 16


@dataclass(frozen=True)
class Profile:
    """A column's summary statistics. Those of a date column are ISO text."""

    missing: int
    distinct: int
    mean: float | str | None = None
    min: float | str | None = None
    max: float | str | None = None
    bars: tuple[float, ...] = ()  # a histogram, or the commonest values; the tallest is 1
    summary: str = ""


def profile_column(column: Column) -> Profile:
    """Count missing and distinct values, and summarise the rest by kind."""
    known = column.values.dropna()
    missing = len(column.values) - len(known)
    if known.empty:
        return Profile(missing=missing, distinct=0, summary="No values")
    if column.kind == "id":
        distinct = known.nunique()
        return Profile(
            missing=missing, distinct=distinct, summary=pluralise(distinct, "different value")
        )
    if known.dtype == "category":
        return _profile_strings(column, missing)
    values, distinct = known.to_numpy(), known.nunique()
    if column.kind == "date":
        bars = _histogram((values - values.min()).astype(float), distinct)
        days = pd.Series([known.mean().floor("D"), known.min(), known.max()], dtype=known.dtype)
        middle, first, last = format_cells(Column(column.name, "date", days), range(3))
        return Profile(
            missing=missing,
            distinct=distinct,
            mean=middle,
            min=first,
            max=last,
            bars=bars,
            summary=f"{first[:10]} to {last[:10]}",
        )
    mean, low, high = float(values.mean()), float(values.min()), float(values.max())
    summary = f"{_format_short(low)} to {_format_short(high)}, mean {_format_short(mean)}"
    return Profile(
        missing=missing,
        distinct=distinct,
        mean=mean,
        min=low,
        max=high,
        bars=_histogram(values, distinct),
        summary=summary,
    )


def format_cells(column: Column, rows: Sequence[int] | np.ndarray) -> list[str]:
    """The cells of these rows, counted from 0. A missing cell is empty."""
    part = to_labels(column.at(np.asarray(rows, dtype=np.intp)))
    codes = part.cat.codes.to_numpy()
    texts = iter(part.cat.categories.take(codes[codes >= 0]).tolist())
    return [next(texts) if code >= 0 else "" for code in codes]


def format_cells_briefly(column: Column, rows: Sequence[int] | np.ndarray) -> list[str]:
    """As a spreadsheet shows them: a fraction is cut to ten digits, and a whole number never."""
    part = column.at(np.asarray(rows, dtype=np.intp))
    if part.values.dtype == float:
        cut = part.values.map(lambda x: x if x % 1 == 0 or abs(x) >= 1e8 else float(f"{x:.10g}"))
        part = replace(part, values=cut.astype(float))
    return format_cells(part, range(len(rows)))


def _profile_strings(column: Column, missing: int) -> Profile:
    cells = TextCells.of_series(column.values)
    counts = cells.counts()
    distinct = int(np.count_nonzero(counts))
    if column.kind == "text":
        return Profile(
            missing=missing, distinct=distinct, summary=pluralise(distinct, "different text")
        )
    top = np.argsort(-counts, kind="stable")[: min(distinct, _MAX_BARS)]
    commonest, share = cells.texts[int(top[0])].as_py(), counts[top[0]] / counts.sum()
    summary = f"{pluralise(distinct, 'value')}, most often {quote(commonest, 24)} ({share:.0%})"
    return Profile(
        missing=missing, distinct=distinct, bars=_scale_to_one(counts[top]), summary=summary
    )


def _histogram(values: np.ndarray, distinct: int) -> tuple[float, ...]:
    bars = min(distinct, _MAX_BARS)
    shares = (values / 2 - values.min() / 2) / (np.ptp(values / 2) or 1)  # halves cannot overflow
    return _scale_to_one(np.histogram(shares, bars, (0, 1))[0])


def _scale_to_one(counts: np.ndarray) -> tuple[float, ...]:
    return tuple((counts / counts.max()).tolist())


def _format_short(number: float) -> str:
    if 10_000 <= abs(number) < 1e15:
        return f"{number:,.0f}"
    return f"{number:.4g}"
