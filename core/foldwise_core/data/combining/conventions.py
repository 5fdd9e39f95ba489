"""Read a later file with the date order and the decimal mark of the files before it.

How a column was read follows from its written cells and its table's options, which every project
stores.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise_core.data.combining.combine import match_names, with_column
from foldwise_core.data.inference import notices
from foldwise_core.data.inference.assemble import look_like_months
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, matches_regex, sample_evenly
from foldwise_core.data.values.dates import read_dates
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.findings import Code, Finding, Level
from foldwise_core.wording import quote

_SAMPLE = 500  # texts, which nearly always prove the convention of a long column
# The values; the choice, if the texts prove it; else the texts that allow both.
_Parsed = tuple[np.ndarray, Any, np.ndarray | None]
# Each of many files is compared with all the others, so a column's texts are parsed only once.
_SHOWN: WeakKeyDictionary[Column, tuple[Any, np.ndarray | None]] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class _Convention:
    option: str  # of ImportOptions
    dtype: str  # of the columns that it concerns
    choices: dict[Any, str]  # each with its wording
    parse: Callable[[pa.Array, Any, str], _Parsed]
    code: Code  # of the notice that it was assumed
    notice: Callable[[str, str, Any], Finding]


@dataclass(frozen=True, eq=False)
class _Reading:
    """The choice that one column was read with."""

    table: Table
    column: Column
    choice: Any
    doubtful: np.ndarray | None = None  # the written texts that allow both; None if it is proved
    assumed: bool = False  # neither the file nor the user settled it


def _parse_dates(texts: pa.Array, day_first: bool, name: str) -> _Parsed:
    dates = read_dates(texts, day_first, name=name)
    return dates.values, dates.day_first, dates.doubtful


def _parse_numbers(texts: pa.Array, decimal: str, name: str) -> _Parsed:
    numbers = read_numbers(texts, decimal)
    return numbers.values, numbers.decimal, numbers.doubtful


_ORDER = _Convention(
    option="day_first",
    dtype="M",
    choices={True: "the day first", False: "the month first"},
    parse=_parse_dates,
    code="assumed_date_order",
    notice=notices.assumed_order,
)
_MARK = _Convention(
    option="decimal",
    dtype="f",
    choices={".": "a decimal point", ",": "a decimal comma"},
    parse=_parse_numbers,
    code="assumed_decimal",
    notice=notices.assumed_decimal,
)


def with_conventions(table: Table, earlier: Sequence[Table]) -> Table:
    """Read the cells that allow two readings as the other tables were read.

    The user's choice for this file stands, and so does what its own cells prove.
    """
    for convention in (_ORDER, _MARK):
        if getattr(table.asked, convention.option) is None:
            table = _follow(convention, table, earlier)
    return table


def with_shared_conventions(tables: Sequence[Table]) -> list[Table]:
    """Files of rows, read alike. One that proves a convention settles it for the others."""
    doubts = [(t, t[f.column]) for t in tables for f in t.findings if f.code == _ORDER.code]
    guess = []
    if look_like_months([column for _, column in doubts]):  # a file for each month
        guess = [replace(t, options=replace(t.options, day_first=False)) for t, _ in doubts]
    done: list[Table] = []
    for index, table in enumerate(tables):
        done.append(with_conventions(table, [*guess, *done, *tables[index + 1 :]]))
    return done


def _follow(convention: _Convention, table: Table, earlier: Sequence[Table]) -> Table:
    spellings = [match_names(table.names, other.names) for other in earlier]

    @cache
    def remembered(name: str | None) -> _Reading | None:
        """The surest reading of this column in the other tables, or of any column for None."""
        found = (
            _reading(convention, other, column)
            for other, names in zip(earlier, spellings, strict=True)
            for column in (other.columns if name is None else _namesake(other, names[name]))
        )
        first = None
        for reading in filter(None, found):
            if not reading.assumed:
                return reading
            first = first or reading
        return first

    readings = list(filter(None, (_reading(convention, table, c) for c in table.columns)))
    proved = [(r, remembered(r.column.name)) for r in readings if r.doubtful is None]
    # A file that breaks with the others in one column is likely to do so in the rest.
    news = {own.choice for own, old in proved if old is None or old.choice != own.choice}
    differing = [(own, old) for own, old in proved if old and old.choice != own.choice]
    for own in (reading for reading in readings if reading.doubtful is not None):
        same = remembered(own.column.name)
        old = same or (remembered(None) if own.assumed else None)
        if old is None or _is_foreign_mark(own, old):
            continue
        if own.choice in news and own.choice != old.choice:
            differing.append((own, old))
        elif old.assumed and own.choice == old.choice:
            continue
        elif own.assumed or not old.assumed:
            table = _read_again(convention, table, own, old, sure=bool(same) and not old.assumed)
    found = (_contradiction(convention, own, old) for own, old in differing)
    return replace(table, findings=(*table.findings, *found))


def _namesake(table: Table, name: str) -> list[Column]:
    return [table[name]] if name in table else []


def _reading(convention: _Convention, table: Table, column: Column) -> _Reading | None:
    """None where the cells show no convention, as whole numbers and a workbook's numbers do."""
    if column.values.dtype.kind != convention.dtype:
        return None
    is_text = table.options.separator is not None
    if column.written is None:
        has_point = convention is _MARK and is_text and (column.values % 1 > 0).any()
        return _Reading(table=table, column=column, choice=".") if has_point else None
    texts = TextCells.of_series(column.written).texts
    used = getattr(table.options, convention.option)
    used = next(iter(convention.choices)) if used is None else used
    if column not in _SHOWN:
        shown = convention.parse(sample_evenly(texts, _SAMPLE), used, column.name)[1:]
        if shown[0] is None and len(texts) > _SAMPLE:
            shown = convention.parse(texts, used, column.name)[1:]
        _SHOWN[column] = shown
    proved, doubtful = _SHOWN[column]
    if convention is _MARK and not is_text:  # a point may come from a stored number
        proved = None if proved == "." else proved
        doubtful = None if doubtful is None else doubtful & matches_regex(texts, ",")
    if proved is not None:
        return _Reading(table=table, column=column, choice=proved)
    if doubtful is None or not doubtful.any():
        return None
    assumed = any((f.code, f.column) == (convention.code, column.name) for f in table.findings)
    return _Reading(table=table, column=column, choice=used, doubtful=doubtful, assumed=assumed)


def _is_foreign_mark(own: _Reading, old: _Reading) -> bool:
    """Whether 1,250 stands between semicolons, and the other file between commas has no such mark.

    Another program wrote it, so the other file is no guide. The same holds the other way round.
    """

    def holds_own_mark(column: Column) -> bool:
        return column.written is not None and any(
            own.choice in t for t in column.written.cat.categories
        )

    separators = {own.table.options.separator, old.table.options.separator}
    if separators != {",", ";"} or own.choice not in _MARK.choices or own.choice == old.choice:
        return False
    return holds_own_mark(own.column) and not holds_own_mark(old.column)


def _read_again(
    convention: _Convention, table: Table, own: _Reading, old: _Reading, sure: bool
) -> Table:
    name, written = own.column.name, own.column.written
    assert written is not None and own.doubtful is not None
    cells = TextCells.of_series(written)
    values = convention.parse(cells.texts, old.choice, name)[0]
    if sure:
        notice = notices.converted(name, cells, own.doubtful, values)
        how = f"It has {convention.choices[old.choice]}, as in {old.table.name}."
        notice = replace(notice, why=how)
    else:
        other = next(choice for choice in convention.choices if choice != old.choice)
        others = convention.parse(cells.texts, other, name)[0]
        seen = notices.describe_ambiguity(name, cells, own.doubtful, values, others)
        notice = convention.notice(name, seen, other)
    changed = cells.by_row(own.doubtful, False)
    by_row = np.where(changed, values[cells.codes], own.column.values.to_numpy())
    column = replace(own.column, values=pd.Series(by_row))
    outdated = ((convention.code, name), ("converted", name))
    return replace(
        with_column(table, column),
        options=replace(table.options, **{convention.option: old.choice}),
        findings=(*(f for f in table.findings if (f.code, f.column) not in outdated), notice),
    )


def _contradiction(convention: _Convention, own: _Reading, old: _Reading) -> Finding:
    is_proved = own.doubtful is None
    level: Level = "note" if is_proved and convention is _MARK and not old.assumed else "warning"
    return Finding(
        code="different_columns",
        level=level,
        seen=f"Column {quote(own.column.name)} was read with {convention.choices[own.choice]}, as "
        f"{'its cells show' if is_proved else 'another column shows'}, but "
        f"{old.table.name} with {convention.choices[old.choice]}.",
        advice="Check that each file was read as it is meant.",
        column=own.column.name,
    )
