"""Read a column as another kind."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.cells import TextCells
from foldwise_core.data.values.dates import NO_DATE, read_dates
from foldwise_core.data.values.durations import read_durations
from foldwise_core.data.values.labels import canonical, to_labels
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.recipe import Kind


def convert_kind(column: Column, kind: Kind) -> Column:
    """Convert a column. Cells that do not fit become missing, and return on converting back."""
    if kind == column.kind:
        return column
    if kind in ("number", "id") and column.values.dtype == float:
        return Column(column.name, kind, column.values, column.written)
    is_words = column.written is None or column.values.dtype == "category"
    written = to_labels(column) if is_words else column.written
    cells = TextCells.of_series(written)
    if kind == "number":
        numbers, seconds = read_numbers(cells.texts).values, read_durations(cells.texts)
        are_times = (
            np.isnan(seconds).sum() <= np.isnan(numbers).sum() and np.isfinite(seconds).any()
        )
        values = cells.by_row(seconds if are_times else numbers, np.nan)
    elif kind == "date":
        values = cells.by_row(
            read_dates(cells.texts, numbered=True, name=column.name).values, NO_DATE
        )
    else:
        return Column(column.name, kind, canonical(cells).series())
    return Column(column.name, kind, pd.Series(values), written)
