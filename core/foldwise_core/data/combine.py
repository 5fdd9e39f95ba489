"""Put a second file's rows under the first's."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.data.cells import TextCells, strings
from foldwise_core.data.kinds import convert_kind
from foldwise_core.data.labels import canonical, to_labels
from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.wording import join_words, quote


def append_table(table: Table, other: Table, optional: Collection[str] = ()) -> Table:
    """Columns are matched by name and read as the first table's kinds."""
    needed = [c for c in table.columns if c.kind not in ("id", "empty") and c.name not in optional]
    lacking = [column.name for column in needed if column.name not in other]
    if lacking:
        raise UserError(
            f"{other.name} lacks the column{'s' * (len(lacking) > 1)} "
            f"{join_words(map(quote, lacking), 12)}. It needs the same column names as "
            f"{table.name}."
        )
    blank = TextCells(strings([]), np.full(len(other), -1, np.int8)).series()
    columns = []
    for column in table.columns:
        added = other[column.name] if column.name in other else Column(column.name, "empty", blank)
        columns.append(_joined(column, added))
        unread = columns[-1].values.iloc[len(table) :].isna().all()
        if unread and column in needed and added.values.nunique() > 1:
            raise UserError(
                f"Column {quote(column.name)} holds {column.kind}s in {table.name}, but values "
                f"such as {quote(to_labels(added).dropna().iloc[0])} in {other.name}. "
                "Check that the two files have the same columns."
            )
    # The fixes would act on the first file, so only the warnings themselves carry over.
    warnings = tuple(
        replace(finding, seen=f"In {other.name}: {finding.seen}", fix=None)
        for finding in other.findings
        if finding.level != "note" and (not finding.column or finding.column in table)
    )
    return replace(table, columns=tuple(columns), findings=table.findings + warnings)


def _joined(first: Column, second: Column) -> Column:
    if first.values.dtype == "category" or first.kind == "id":
        return Column(first.name, first.kind, _stacked(to_labels(first), to_labels(second)))
    second = convert_kind(second, first.kind)
    values = pd.concat([first.values, second.values], ignore_index=True)
    if first.written is None and second.written is None:
        return Column(first.name, first.kind, values)
    written = (to_labels(c) if c.written is None else c.written for c in (first, second))
    return Column(first.name, first.kind, values, _stacked(*written))


def _stacked(first: pd.Series, second: pd.Series) -> pd.Series:
    upper = TextCells.of_series(first)
    parts = upper, canonical(TextCells.of_series(second), like=upper)
    rows = [part.texts.take(pa.array(part.codes, mask=part.codes < 0)) for part in parts]
    return TextCells.of(pa.chunked_array(rows)).series()
