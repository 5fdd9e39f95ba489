"""New columns and conditions on rows: make their steps, and show what they would do."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast, get_args

import numpy as np

from foldwise_core.data.derive import ARITHMETIC, DATE_PARTS, describe_formula
from foldwise_core.data.profile import format_cells
from foldwise_core.data.steps import apply_steps, columns_read
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import strings
from foldwise_core.data.values.labels import to_labels
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.project.project import Setup
from foldwise_core.recipe import DatePart, Derive, Keep, Operation, YesNo
from foldwise_core.study.build import reshape_table
from foldwise_core.study.lineage import leaking_inputs
from foldwise_core.wording import pluralise, quote, suggest_name

__all__ = [
    "ARITHMETIC",
    "DATE_PARTS",
    "ColumnPreview",
    "complete_step",
    "count_meeting",
    "first_rows",
    "offered_values",
    "preview_column",
]

_PREVIEW_ROWS = 50
_MOST_OFFERED = 200


@dataclass(frozen=True)
class ColumnPreview:
    """The first rows of a new column, beside the columns that it is made from."""

    step: Derive
    table: Table  # with the new column
    cells: dict[str, list[str]]
    summary: str
    leak: str = ""


def derive_from_words(table: Table, words: Sequence[str], time: str | None = None) -> Derive:
    """From NAME OP A B. `time` orders the rows for `earlier`, unless B is SUBJECT,TIME."""
    name, operation, first, second = words
    if operation not in get_args(Operation):
        hint = suggest_name(operation, get_args(Operation))
        raise UserError(f"A new column cannot be made by {quote(operation)}. {hint}")

    def column(typed: str) -> str:
        return table[table.match_name(typed)].name

    step = Derive(name=name, operation=cast(Operation, operation), column=column(first))
    is_column = table.match_name(second) in table
    if operation == "bands":
        return replace(step, edges=read_edges(second))
    if operation == "part":
        if second not in DATE_PARTS:
            hint = suggest_name(second, DATE_PARTS)
            raise UserError(f"{quote(second)} is not a part of a date. {hint}")
        return replace(step, part=cast(DatePart, second))
    if operation == "earlier":
        if not is_column and "," in second:
            second, time = second.rsplit(",", 1)
        if time is None and (dates := [c.name for c in table.columns if c.kind == "date"]):
            raise UserError(
                f"Say which column puts the rows in order, as in {quote(f'{second},{dates[0]}')}."
            )
        return replace(step, subject=column(second), time=column(time) if time else "")
    number = read_numbers(strings([second])).values[0]
    if operation in ARITHMETIC and not is_column and np.isfinite(number):
        return complete_step(step, second)
    return replace(step, other=column(second))


def read_edges(text: str) -> tuple[float, ...]:
    """The numbers at which bands start. With semicolons between them, a comma is a decimal mark."""
    if ";" in text:
        text = text.replace(",", ".")
    elif ", " in text:  # as in 5,000, 10,000
        text = re.sub(r"(?<=\d),(?=\d{3}\b)", "", text)
    words = re.findall(r"[^,;\s]+", text)
    numbers = read_numbers(strings(words)).values
    if not len(words) or not np.isfinite(numbers).all() or (np.diff(numbers) <= 0).any():
        raise UserError("Give the numbers at which the bands start, rising, such as 18, 30, 65.")
    return tuple(numbers.tolist())


def complete_step(step: Derive, typed: str) -> Derive:
    """A form's step with the bands or the number that was typed, and a name if it has none."""
    if step.operation == "bands":
        step = replace(step, edges=read_edges(typed))
    elif step.operation in ARITHMETIC and not step.other:
        numbers = read_numbers(strings([typed.strip()]))
        if not np.isfinite(numbers.values[0]) or numbers.doubtful is not None:
            raise UserError("Type the number, like 1000 or 2.5.")
        step = replace(step, number=float(numbers.values[0]))
    return replace(step, name=step.name or _default_name(step))


def _default_name(step: Derive) -> str:
    if step.operation == "bands":
        return f"{step.column} band"
    if step.operation == "earlier":
        return f"previous {step.column}"
    return describe_formula(step).replace('"', "").removeprefix("the ")


def first_rows(table: Table, names: Sequence[str]) -> dict[str, list[str]]:
    """The first cells of these columns, as they are shown."""
    rows = range(min(len(table), _PREVIEW_ROWS))
    return {name: format_cells(_rounded(table[name]), rows) for name in names}


def _rounded(column: Column) -> Column:
    if column.kind != "number":
        return column
    values = column.values.head(_PREVIEW_ROWS).map(lambda value: float(f"{value:.12g}"))
    return Column(column.name, "number", values.where(values.abs() < 0.01, values.round(4)))


def preview_column(setup: Setup, table: Table, step: Derive) -> ColumnPreview:
    """Raises UserError if the column cannot be made."""
    made = apply_steps(table, [step], own_rows=len(setup.data.table))[0]
    blank = int(made[step.name].values.isna().sum())
    if blank == len(made):
        advice = "Choose other columns."
        if step.operation == "earlier":
            advice = f"No {quote(step.subject)} has an earlier row with a value."
        raise UserError(f"The new column would be blank in every row. {advice}")
    summary = f"Every one of the {pluralise(len(made), 'row')} gets a value."
    if blank:
        why = {"over": " or the divisor is 0", "earlier": " or there is no earlier row"}
        summary = (
            f"It is blank in {blank:,} of {pluralise(len(made), 'row')}, where a cell is missing"
            f"{why.get(step.operation, '')}."
        )
    recipe = replace(setup.recipe, steps=(*setup.recipe.steps, step))
    leak = ""
    if recipe.task.has_folds and recipe.trains and leaking_inputs(recipe, [step.name]):
        leak = (
            "This is made from the answer in the same row, so as an input it is a leak. "
            "Use it only as the column to predict."
        )
    return ColumnPreview(
        step=step,
        table=made,
        cells=first_rows(made, [*columns_read(step), step.name]),
        summary=summary,
        leak=leak,
    )


def offered_values(column: Column) -> list[str]:
    """Values to choose from: the commonest words first, or numbers and dates in order."""
    if column.values.dtype == "category":
        return list(column.values.value_counts().loc[lambda rows: rows > 0].index[:_MOST_OFFERED])
    values = column.values.dropna().drop_duplicates().sort_values()
    if len(values) > _MOST_OFFERED:
        values = column.values.quantile(np.arange(11) / 10, "lower").drop_duplicates()
    return to_labels(Column(column.name, column.kind, values.reset_index(drop=True))).tolist()


def count_meeting(setup: Setup, condition: Keep | YesNo) -> str:
    """A sentence on how many of the rows in use meet one more condition."""
    table, kept = reshape_table(setup.data, setup.recipe)
    keep = Keep(column=condition.column, operator=condition.operator, value=condition.value)
    share = f"{(kept & apply_steps(table, [keep])[1]).sum():,} of {pluralise(kept.sum(), 'row')}"
    return f"{share} remain." if isinstance(condition, Keep) else f'{share} are "yes".'
