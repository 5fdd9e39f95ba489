"""Build a Table from a RawTable by inferring every column."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from foldwise_core.data.column_names import tidy_name
from foldwise_core.data.inference.columns import InferredColumn, LocaleHints, infer_column
from foldwise_core.data.inference.missing_codes import missing_code_findings
from foldwise_core.data.limits import check_shape
from foldwise_core.data.readers.raw import RawColumn, RawTable
from foldwise_core.data.table import BEFORE_CORRECTION, Column, ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, quote


def assemble(
    name: str,
    raw_table: RawTable,
    requested: ImportOptions,
    report_progress: Callable[[float], None],
) -> Table:
    """Infer each column, then infer ambiguous ones again with the conventions of the others."""
    raw_columns = raw_table.columns
    if not raw_columns or not len(raw_columns[0].cells):
        raise UserError(f"{name} has no rows of data. Check that it is the file that you meant.")
    check_shape(name, len(raw_columns[0].cells), len(raw_columns))
    names, renamed = _unique_names([raw.name for raw in raw_columns])
    inferred: list[InferredColumn] = []
    doubtful: dict[int, RawColumn] = {}

    def infer_at(index: int) -> InferredColumn:
        raw = replace(pending.pop(index), name=names[index])
        result = infer_column(raw, LocaleHints())
        if result.doubtful:
            doubtful[index] = raw
        return result

    # Arrow works without the GIL, so long columns gain from threads.
    threads = min(pa.cpu_count(), 4) if len(raw_columns[0].cells) > 20_000 else 1
    pending = dict(enumerate(raw_columns))
    raw_columns.clear()
    pool = ThreadPoolExecutor(threads)
    try:
        for result in pool.map(infer_at, range(len(names))):
            inferred.append(result)
            report_progress(len(inferred) / len(names))
    finally:
        pool.shutdown(cancel_futures=True)
    hints = _locale_hints(inferred, requested, raw_table.options.separator)
    for index, raw in doubtful.items():
        inferred[index] = infer_column(raw, hints)
    if all(result.column.kind == "empty" for result in inferred):
        raise UserError(f"Every cell of {name} is blank. Check that it is the file that you meant.")
    old_labels = (r.column.name for r in inferred if r.column.name.endswith(BEFORE_CORRECTION))
    return Table(
        name=name,
        columns=tuple(result.column for result in inferred),
        options=replace(raw_table.options, decimal=hints.decimal, day_first=hints.day_first),
        sheets=raw_table.sheets,
        targets=raw_table.targets,
        ignored=(*raw_table.ignored, *old_labels),
        findings=(
            *raw_table.findings,
            *renamed,
            *(f for result in inferred for f in result.findings),
            *missing_code_findings(result.column for result in inferred),
        ),
    )


def _locale_hints(
    inferred: list[InferredColumn], requested: ImportOptions, separator: str | None
) -> LocaleHints:
    """The user's choice, else what the other columns prove, else the likelier convention."""
    marks = Counter(r.decimal for r in inferred if r.decimal)
    orders = Counter(r.day_first for r in inferred if r.day_first is not None)
    decimal = requested.decimal or max(marks, key=marks.__getitem__, default=None)
    decimal = decimal or ("," if separator == ";" else ".")
    day_first = requested.day_first
    if day_first is None:
        dates = (r.column for r in inferred if r.doubtful and r.column.kind == "date")
        are_months = any(look_like_months([column]) for column in dates)
        day_first = max(orders, key=orders.__getitem__, default=not are_months)
    return LocaleHints(
        decimal=decimal,
        day_first=day_first,
        sure_of_decimal=requested.decimal is not None or len(marks) == 1,
        sure_of_order=requested.day_first is not None or len(orders) == 1,
    )


def look_like_months(columns: Sequence[Column]) -> bool:
    """Whether dates such as 2/1/2024 to 12/1/2024, read day first, all fell in January."""
    written = (column.written for column in columns if column.written is not None)
    if not columns or any("." in cells.cat.categories[0] for cells in written):
        return False  # nobody writes the month first with full stops
    days = pd.DatetimeIndex(pd.concat([column.values for column in columns]).dropna().unique())
    return bool(days.day.nunique() > 2 and (days.month == 1).all() and days.is_normalized)


def _unique_names(written: Iterable[str]) -> tuple[list[str], tuple[Finding, ...]]:
    """Tidy, distinct names, with a notice if any had to change."""
    wanted = [tidy_name(name) or f"column_{index}" for index, name in enumerate(written, 1)]
    taken, uses = set(wanted), Counter[str]()
    names, changes = [], []
    for index, name in enumerate(wanted, 1):
        uses[name] += 1
        if uses[name] > 1:
            while (free := f"{name}_{uses[name]}") in taken:
                uses[name] += 1
            taken.add(free)
            changes.append(f"{quote(name)} in column {index:,} is now {quote(free)}")
            name = free
        names.append(name)
    seen = f"Some columns share a name, so {join_words(changes)}."
    return names, (Finding(code="renamed_columns", level="note", seen=seen),) if changes else ()
