"""From what a reader found to a table."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pyarrow as pa

from foldwise_core.data.column_names import tidy_name
from foldwise_core.data.inference.columns import InferredColumn, LocaleHints, read_column
from foldwise_core.data.limits import check_shape
from foldwise_core.data.raw import RawColumn, RawTable
from foldwise_core.data.table import ImportOptions, Table
from foldwise_core.errors import UserError
from foldwise_core.findings import Finding
from foldwise_core.wording import join_words, quote


def assemble(
    name: str, contents: RawTable, asked: ImportOptions, advance: Callable[[float], None]
) -> Table:
    waiting = contents.columns
    if not waiting or not len(waiting[0].cells):
        raise UserError(f"{name} has no rows of data. Check that it is the file that you meant.")
    check_shape(name, len(waiting[0].cells), len(waiting))
    names, renamed = _unique_names([raw.name for raw in waiting])
    readings: list[InferredColumn] = []
    doubtful: dict[int, RawColumn] = {}

    def read(place: int) -> InferredColumn:
        raw = replace(unread.pop(place), name=names[place])
        reading = read_column(raw, LocaleHints())
        if reading.doubtful:
            doubtful[place] = raw
        return reading

    # Arrow works without the GIL, so long columns gain from threads.
    threads = min(pa.cpu_count(), 4) if len(waiting[0].cells) > 20_000 else 1
    unread = dict(enumerate(waiting))
    waiting.clear()
    pool = ThreadPoolExecutor(threads)
    try:
        for reading in pool.map(read, range(len(names))):
            readings.append(reading)
            advance(len(readings) / len(names))
    finally:
        pool.shutdown(cancel_futures=True)
    habits = _habits(readings, asked, contents.options.separator)
    for place, raw in doubtful.items():
        readings[place] = read_column(raw, habits)
    if all(reading.column.kind == "empty" for reading in readings):
        raise UserError(f"Every cell of {name} is blank. Check that it is the file that you meant.")
    return Table(
        name,
        tuple(reading.column for reading in readings),
        replace(contents.options, decimal=habits.decimal, day_first=habits.day_first),
        contents.sheets,
        contents.targets,
        contents.ignored,
        (*contents.findings, *renamed, *(f for reading in readings for f in reading.findings)),
    )


def _habits(
    readings: list[InferredColumn], asked: ImportOptions, separator: str | None
) -> LocaleHints:
    """The user's choice, else what the other columns prove, else the likelier convention."""
    marks = Counter(r.decimal for r in readings if r.decimal)
    orders = Counter(r.day_first for r in readings if r.day_first is not None)
    decimal = asked.decimal or max(marks, key=marks.__getitem__, default=None)
    decimal = decimal or ("," if separator == ";" else ".")
    day_first = asked.day_first
    if day_first is None:
        day_first = max(orders, key=orders.__getitem__, default=True)
    return LocaleHints(
        decimal,
        day_first,
        sure_of_decimal=asked.decimal is not None or len(marks) == 1,
        sure_of_order=asked.day_first is not None or len(orders) == 1,
    )


def _unique_names(written: Iterable[str]) -> tuple[list[str], tuple[Finding, ...]]:
    wanted = [tidy_name(name) or f"column_{place}" for place, name in enumerate(written, 1)]
    taken, uses = set(wanted), Counter[str]()
    names, changes = [], []
    for place, name in enumerate(wanted, 1):
        uses[name] += 1
        if uses[name] > 1:
            while (free := f"{name}_{uses[name]}") in taken:
                uses[name] += 1
            taken.add(free)
            changes.append(f"{quote(name)} in column {place:,} is now {quote(free)}")
            name = free
        names.append(name)
    seen = f"Some columns share a name, so {join_words(changes)}."
    return names, (Finding("renamed_columns", "note", seen),) if changes else ()
