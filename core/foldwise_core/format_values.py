"""Values as they are printed in a table or a read-out."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from typing import Any

import numpy as np
import pandas as pd

UNDEFINED = "–"

Formatter = Callable[[Any], str]


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def are_years(numbers: np.ndarray) -> bool:
    return bool(((numbers >= 1800) & (numbers <= 2100) & (numbers % 1 == 0)).all())


def make_formatter(column: pd.Series, scores: bool = False) -> Formatter:
    """Prints a column's numbers with one count of decimals, so that they line up.

    `scores` of up to 1 get three decimals even where they happen to be round.
    """
    if not is_number(column):
        return _any_value
    sample = column.iloc[:: max(1, len(column) // 500)].to_numpy(dtype=float, na_value=np.nan)
    sizes = np.abs(sample[np.isfinite(sample)])
    decimals = _decimals(sizes[sizes > 0])
    if scores and sizes.max(initial=0) <= 1:
        decimals = max(decimals, 3)
    comma = "" if are_years(sizes) else ","
    return lambda value: UNDEFINED if pd.isna(value) else _number(value, decimals, comma)


def format_amount(value: float, digits: int = 6) -> str:
    """One number in the user's units, to so many significant digits or to its whole part."""
    size = abs(value)
    if not 1e-4 <= size < 1e15:
        return f"{value + 0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(size)))
    text = f"{value:{',' if size >= 10_000 else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def format_as_percent(value: Any) -> str:
    return UNDEFINED if pd.isna(value) else f"{value:,.1%}"


def format_frame(frame: pd.DataFrame, percents: Collection[str] = ()) -> list[list[str]]:
    """Each row's cells as text. `percents` names columns, or rows by their first cell."""
    columns = []
    for name, column in frame.items():
        show, numeric = make_formatter(column), is_number(column)
        columns.append(
            [
                format_as_percent(value)
                if numeric and (name in percents or str(head) in percents)
                else show(value)
                for head, value in zip(frame.iloc[:, 0], column, strict=True)
            ]
        )
    return [list(row) for row in zip(*columns, strict=True)]


def _decimals(sizes: np.ndarray) -> int:
    if not len(sizes):
        return 0
    largest = sizes.max()
    most = min(6, max(3, 1 - math.floor(math.log10(largest))))
    for decimals in range(most):
        if np.allclose(sizes, sizes.round(decimals), rtol=1e-12, atol=0):
            return decimals
    return most if largest < 10 else max(0, 3 - math.floor(math.log10(np.median(sizes) + 10)))


def _number(value: float, decimals: int, comma: str) -> str:
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if value and not round(value, decimals):  # never a 0 that is not one
        return f"<{10.0**-decimals:.{decimals}f}" if value > 0 and decimals > 2 else f"{value:.2g}"
    if abs(value) >= 1e18:
        return f"{value:.4g}"
    return f"{value + 0:{comma}.{decimals}f}"


def _any_value(value: Any) -> str:
    if pd.isna(value):
        return UNDEFINED
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float):
        return _number(value, _decimals(np.abs([value] if 0 < abs(value) < math.inf else [])), ",")
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
