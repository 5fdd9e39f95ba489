"""Apply and describe the steps of a recipe: new columns, renamed values, conditions on rows."""

from __future__ import annotations

import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.data.combining.join import describe_join
from foldwise_core.data.derive import derive_column, describe_formula
from foldwise_core.data.table import Column, Table
from foldwise_core.data.unstack import unstack
from foldwise_core.data.values.cells import TextCells, strings
from foldwise_core.data.values.dates import read_dates
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import match_label, to_labels
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.recipe import Append, Derive, Join, Keep, Kind, Rename, Step, Unstack, YesNo
from foldwise_core.wording import join_words, quote, suggest_name

OPERATORS = {
    "=": ("is", operator.eq),
    "!=": ("is not", operator.ne),
    ">": ("is over", operator.gt),
    ">=": ("is at least", operator.ge),
    "<": ("is under", operator.lt),
    "<=": ("is at most", operator.le),
}


def apply_steps(
    table: Table,
    steps: Sequence[Step],
    kinds: Mapping[str, Kind] | None = None,
    own_rows: int | None = None,
) -> tuple[Table, np.ndarray]:
    """The reshaped table, with all of its rows in place, and whether each row is kept.

    The table holds the rows and columns of any other files already. `kinds` applies to the columns
    that are made here. Rows from `own_rows` on are test rows or new rows.
    """
    kept = np.ones(len(table), dtype=bool)
    for step in _with_blanking_first(steps):
        if isinstance(step, Keep):
            kept &= _meets(table[step.column], step)
        elif isinstance(step, Unstack):
            table, kept = unstack(table, step, kept)
        elif isinstance(step, Rename):
            column = table[step.column]
            columns = (_renamed(c, step) if c is column else c for c in table.columns)
            table = replace(table, columns=tuple(columns))
        elif isinstance(step, YesNo | Derive):
            if not step.name.strip() or step.name in table:
                raise UserError(f"The new column needs a name of its own, not {quote(step.name)}.")
            if isinstance(step, YesNo):
                made = _yes_no(table, step)
            else:
                made = derive_column(table, step, own_rows)
            made = convert_kind(made, (kinds or {}).get(made.name, made.kind))
            table = replace(table, columns=(*table.columns, made))
    return table, kept


def _with_blanking_first(steps: Sequence[Step]) -> list[Step]:
    """A code such as 999 that is made missing later must not stay in a derived column."""
    ordered: list[Step] = []
    for step in steps:
        place = len(ordered)
        if isinstance(step, Rename) and not any(step.names.values()):
            for index, earlier in reversed(list(enumerate(ordered))):
                if isinstance(earlier, Rename) and earlier.column == step.column:
                    break
                if isinstance(earlier, Derive) and step.column in columns_read(earlier):
                    place = index
        ordered.insert(place, step)
    return ordered


def columns_read(step: Step) -> tuple[str, ...]:
    """The columns that a step needs."""
    if isinstance(step, Append):
        return ()
    if isinstance(step, Join):
        return step.on
    if isinstance(step, Derive):
        return tuple(filter(None, (step.column, step.other, step.subject, step.time)))
    return (step.column,)


def describe_step(step: Step) -> str:
    if isinstance(step, Append):
        return f"Add the rows of {join_words(step.files, 24)}"
    if isinstance(step, Join):
        return describe_join(step)
    if isinstance(step, Unstack):
        return f"Put the predictions of each {quote(step.column)} side by side"
    if isinstance(step, Derive):
        return f"Add {quote(step.name)}: {describe_formula(step)}"
    if isinstance(step, Rename):
        changes = (
            f"{quote(old)} {'counts as missing' if new is None else f'becomes {quote(new)}'}"
            for old, new in step.names.items()
        )
        return f"In {quote(step.column)}, {join_words(changes, 12)}"
    condition = describe_condition(step)
    if isinstance(step, Keep):
        return f"Keep only the rows where {condition}"
    return f"Add {quote(step.name)}: yes where {condition}, otherwise no"


def describe_condition(step: Keep | YesNo) -> str:
    return f"{quote(step.column)} {OPERATORS[step.operator][0]} {step.value.strip() or 'blank'}"


def _yes_no(table: Table, step: YesNo) -> Column:
    column = table[step.column]
    codes = _meets(column, step).astype(np.int8)
    if step.value.strip():
        codes[column.values.isna().to_numpy()] = -1
    return Column(step.name, "category", TextCells(strings(["no", "yes"]), codes).series())


def _renamed(column: Column, step: Rename) -> Column:
    cells = TextCells.of_series(to_labels(column))
    # A blank new name makes the value missing, as None does.
    known = cells.texts.to_pylist()
    names = {
        match_label(old, known): match_label(new or "", known) or None
        for old, new in step.names.items()
    }
    renamed = cells.respelled(strings(names.get(old, old) for old in known))
    words = Column(column.name, "category", renamed.series())
    if column.values.dtype == "category":
        return replace(words, kind=column.kind)
    typed = convert_kind(words, "date" if column.kind == "date" else "number")
    given = to_labels(words).isin([name for name in names.values() if name])
    # Numbers that were given words for names are categories from here on.
    return words if typed.values[given].isna().any() else replace(typed, kind=column.kind)


def _meets(column: Column, step: Keep | YesNo) -> np.ndarray:
    """A missing cell meets no condition, except that it "is" blank."""
    compare = OPERATORS[step.operator][1]
    wanted = match_label(step.value)
    ordering = step.operator not in ("=", "!=")
    if not wanted and not ordering:
        return compare(column.values.isna().to_numpy(), True)
    if column.values.dtype == "category" and not ordering:
        names = column.values.cat.categories
        wanted = match_label(wanted, names)
        if wanted not in names and step.operator == "=":
            raise UserError(
                f"Column {quote(column.name)} never holds {quote(wanted)}. "
                + suggest_name(wanted, names[:1000])
            )
        return TextCells.of_series(column.values).by_row(np.asarray(compare(names, wanted)), False)
    if column.kind == "date":
        dates = read_dates(strings([wanted]))
        values, limit = column.values.to_numpy(), dates.values[0]
        if np.isnat(limit) or dates.doubtful is not None:
            raise UserError(f"{quote(wanted)} is not a clear date. Write it like 2024-03-31.")
        if limit == limit.astype("datetime64[D]"):
            values = values.astype("datetime64[D]")  # a day stands for all of its hours
    else:
        values = convert_kind(column, "number").values.to_numpy()
        limit = read_numbers(strings([wanted])).values[0]
        if np.isnan(values).all():
            raise UserError(
                f"Column {quote(column.name)} holds no numbers, so its values have no order. "
                'Use "is" or "is not".'
            )
        if np.isnan(limit):
            raise UserError(
                f"{quote(wanted)} is not a number, so it cannot be compared with "
                f"{quote(column.name)}. Write it like 30 or 2.5."
            )
    return compare(values, limit) & ~np.isnan(values)
