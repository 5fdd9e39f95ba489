"""Line another file's columns up with a table's, and put test rows or new rows under its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, strings
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import canonical, to_labels
from foldwise_core.errors import UserError
from foldwise_core.wording import join_words, quote


def name_key(name: str) -> str:
    """Equal for column names that differ only in case, spaces or underscores."""
    return "".join(name.casefold().replace("_", " ").split())


def match_names(names: Iterable[str], known: Collection[str]) -> dict[str, str]:
    """Each name as `known` spells it. A name that could stand for two columns stays as it is."""
    names, exact = list(names), set(known)
    free = exact.difference(names)
    by_key = {name_key(name): name for name in free}
    wanted = Counter(name_key(name) for name in names if name not in exact)
    offered = Counter(map(name_key, free))
    keys = {name: name_key(name) for name in names}
    return {
        name: by_key[key] if name not in exact and wanted[key] == offered[key] == 1 else name
        for name, key in keys.items()
    }


def named_like(table: Table, known: Collection[str]) -> Table:
    """The table with its columns' names spelled as in `known`."""
    names = match_names(table.names, known)
    return replace(table, columns=tuple(replace(c, name=names[c.name]) for c in table.columns))


def with_column(table: Table, column: Column) -> Table:
    """The table with this column in place of the one of its name."""
    columns = (column if each.name == column.name else each for each in table.columns)
    return replace(table, columns=tuple(columns))


def blank_column(name: str, rows: int) -> Column:
    return Column(name, "empty", TextCells(strings([]), np.full(rows, -1, np.int8)).series())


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
    columns = []
    for column in table.columns:
        added = (
            other[column.name] if column.name in other else blank_column(column.name, len(other))
        )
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
        return Column(first.name, first.kind, stack_labels([to_labels(first), to_labels(second)]))
    second = convert_kind(second, first.kind)
    values = pd.concat([first.values, second.values], ignore_index=True)
    if first.written is None and second.written is None:
        return Column(first.name, first.kind, values)
    written = [to_labels(c) if c.written is None else c.written for c in (first, second)]
    return Column(first.name, first.kind, values, stack_labels(written))


def stack_labels(labels: Sequence[pd.Series]) -> pd.Series:
    """Categoricals end to end, with TRUE and FALSE spelled as in the first."""
    upper, *lower = map(TextCells.of_series, labels)
    parts = upper, *(canonical(cells, like=upper) for cells in lower)
    rows = [part.texts.take(pa.array(part.codes, mask=part.codes < 0)) for part in parts]
    return TextCells.of(pa.chunked_array(rows)).series()
