"""Put a column on the scale that it has in another file: 12.5% in a workbook is stored as 0.125."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.combining.combine import with_column
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, matches_regex
from foldwise_core.data.values.labels import to_labels
from foldwise_core.findings import Finding
from foldwise_core.wording import quote

_NEAR = 0.3  # powers of ten: within a factor of two
_MANY = 20  # values, whose median says where a column lies


def with_percent_scale(table: Table, name: str, file: Table, model: Column) -> Table:
    """Where just one of the two columns has percent signs, the other may hold fractions.

    The sizes of the values decide. Where they cannot, stored numbers are taken for fractions and
    those of a text file for percentages, with a warning.
    """
    column = table[name]
    signed = _signed_rows(column)
    if signed.any() == _signed_rows(model).any():
        return table
    bare = file if signed.any() else table
    rows, power = (signed, -2) if signed.any() else (~signed, 2)
    own, theirs = _log_sizes(column.values[rows]), _log_sizes(model.values)
    if not len(own) or not len(theirs):
        return table
    unsigned = theirs if signed.any() else own
    fitting = _fitting_powers(own, theirs, power)
    is_sure = len(fitting) == 1
    if is_sure:
        are_fractions = fitting == [power]
    else:
        are_fractions = bare.options.separator is None and np.median(unsigned) <= 0
    if is_sure and not are_fractions:
        return table
    if bare.options.separator is not None and len(unsigned) < _MANY:
        is_sure = False  # a few small numbers in a text file may be just what they say
    if are_fractions:
        scaled = np.round(column.values * 10.0**power, 12)  # 0.07 times 100 is not quite 7
        table = with_column(
            table, replace(column, values=scaled.where(rows, column.values), written=_cells(column))
        )
    taken = "fractions: 0.2 is 20%" if are_fractions else "percentages: 0.2 is 0.2%"
    notice = Finding(
        code="converted" if is_sure else "mixed_units",
        level="note" if is_sure else "warning",
        seen=f"Column {quote(name)} has no percent signs in {bare.name}. Its numbers there were "
        f"taken as {taken}.",
        advice="" if is_sure else "If that is wrong, save both files as CSV with percent signs.",
        column=name,
    )
    kept = (f for f in table.findings if (f.code, f.column) != ("converted", name))
    return replace(table, findings=(*kept, notice))


def _cells(column: Column) -> pd.Series:
    return to_labels(column) if column.written is None else column.written


def _signed_rows(column: Column) -> np.ndarray:
    if column.written is None:
        return np.zeros(len(column.values), dtype=bool)
    cells = TextCells.of_series(column.written)
    return cells.by_row(matches_regex(cells.texts, "%"), False) & column.values.notna().to_numpy()


def _log_sizes(values: pd.Series) -> np.ndarray:
    sizes = np.abs(values.to_numpy())
    return np.log10(sizes[sizes > 0])


def _fitting_powers(own: np.ndarray, theirs: np.ndarray, power: int) -> list[int]:
    """Of 0 and `power`, the powers of ten that put the values among the other column's."""
    middles = {each: np.median(own) + each for each in (0, power)}
    centre = np.median(theirs)
    alike = [each for each, middle in middles.items() if abs(middle - centre) < _NEAR]
    if alike and min(len(own), len(theirs)) >= _MANY:
        return alike
    low, high = theirs.min() - _NEAR, theirs.max() + _NEAR
    return [each for each, middle in middles.items() if low <= middle <= high]
