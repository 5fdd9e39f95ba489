"""A new column that is worked out from others."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from foldwise_core.data.combining.keys import take_rows
from foldwise_core.data.table import Column, Table
from foldwise_core.data.values.cells import TextCells, strings
from foldwise_core.data.values.decimals import without_noise
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import to_labels, to_text_cells
from foldwise_core.errors import UserError
from foldwise_core.recipe import DatePart, Derive, Kind, Operation
from foldwise_core.wording import join_words, quote


@dataclass(frozen=True)
class Arithmetic:
    words: str
    function: Callable[[np.ndarray, np.ndarray | float], np.ndarray]


ARITHMETIC: dict[Operation, Arithmetic] = {
    "plus": Arithmetic(words="plus", function=np.add),
    "minus": Arithmetic(words="minus", function=np.subtract),
    "times": Arithmetic(words="times", function=np.multiply),
    "over": Arithmetic(words="divided by", function=np.divide),
}
DATE_PARTS: dict[DatePart, str] = {
    "year": "year",
    "quarter": "quarter",
    "month": "month",
    "day": "day of the month",
    "weekday": "day of the week",
    "hour": "hour",
}


def derive_column(table: Table, step: Derive, own_rows: int | None = None) -> Column:
    """The step's column. A cell is missing where it cannot be worked out, as in a division by 0."""
    column = table[step.column]
    if step.operation in ARITHMETIC:
        first = _numbers(column)
        second = _numbers(table[step.other]) if step.number is None else step.number
        with np.errstate(all="ignore"):
            values = ARITHMETIC[step.operation].function(first, second)
            is_sum = step.operation in ("plus", "minus")
            values = without_noise(
                values, np.abs(first) + np.abs(second) if is_sum else np.abs(values)
            )
        return Column(step.name, "number", pd.Series(np.where(np.isfinite(values), values, np.nan)))
    if step.operation == "days":
        span = _read_as(table[step.other], "date") - _read_as(column, "date")
        return Column(step.name, "number", span / pd.Timedelta(days=1))
    if step.operation == "part":
        return _date_part(_read_as(column, "date"), step)
    if step.operation == "bands":
        return _bands(_numbers(column), step)
    rows = _earlier_rows(table, step, len(table) if own_rows is None else own_rows)
    return take_rows(column, rows, step.name).at(np.arange(len(table)))


def describe_formula(step: Derive) -> str:
    column = quote(step.column)
    if step.operation in ARITHMETIC:
        second = quote(step.other) if step.number is None else _written(step.number)[0]
        return f"{column} {ARITHMETIC[step.operation].words} {second}"
    if step.operation == "days":
        return f"the days from {column} to {quote(step.other)}"
    if step.operation == "part":
        return f"the {DATE_PARTS[step.part]} of {column}"
    if step.operation == "bands":
        return f"{column} in bands, cut at {join_words(_written(*step.edges), 12)}"
    order = f"by {quote(step.time)}" if step.time else "in the order of the file"
    return f"the previous {column} of the same {quote(step.subject)}, {order}"


def _written(*numbers: float) -> list[str]:
    return to_text_cells(pd.Series(numbers, dtype=float)).texts.to_pylist()


def _read_as(column: Column, kind: Kind) -> pd.Series:
    values = convert_kind(column, kind).values
    other_kind = {column.kind, kind} == {"number", "date"}
    if other_kind or values.count() < column.values.count() / 2:
        remedy = "Choose another column, or change its kind."
        if column.kind == "date":
            remedy = "Take the days between two dates, or a part of a date."
        raise UserError(f"Column {quote(column.name)} does not hold {kind}s. {remedy}")
    return values


def _numbers(column: Column) -> np.ndarray:
    return _read_as(column, "number").to_numpy()


def _date_part(dates: pd.Series, step: Derive) -> Column:
    if step.part in ("year", "day", "hour"):
        return Column(step.name, "number", getattr(dates.dt, step.part).astype(float))
    if step.part == "quarter":
        codes, names = dates.dt.quarter - 1, pd.Index(["Q1", "Q2", "Q3", "Q4"])
    elif step.part == "month":
        codes, names = dates.dt.month - 1, pd.date_range("2001", periods=12, freq="MS").month_name()
    else:
        codes, names = dates.dt.day_of_week, pd.date_range("2001", periods=7).day_name()
    return _categories(step.name, codes.fillna(-1).to_numpy(int), list(names))


def _bands(values: np.ndarray, step: Derive) -> Column:
    if not step.edges or any(low >= high for low, high in pairwise(step.edges)):
        raise UserError("Give the numbers at which the bands start, rising, such as 18, 30, 65.")
    edges = _written(*step.edges)
    between = (f"{low} to under {high}" for low, high in pairwise(edges))
    names = [f"under {edges[0]}", *between, f"{edges[-1]} and over"]
    codes = np.where(np.isnan(values), -1, np.digitize(values, step.edges))
    return _categories(step.name, codes, names)


def _categories(name: str, codes: np.ndarray, names: list[str]) -> Column:
    values = TextCells(strings(names), codes).series()
    return Column(name, "category", values.cat.remove_unused_categories())


def _earlier_rows(table: Table, step: Derive, own_rows: int) -> np.ndarray:
    """For each row, its subject's last row before it that has a value, or -1.

    A row of the same time is not before it. The table's own rows never draw on the rest.
    """
    row = np.arange(len(table))
    times = row
    if step.time:
        if table[step.time].values.dtype == "category":
            times = _numbered_times(table[step.time])
        else:
            times = pd.factorize(table[step.time].values, sort=True)[0]
    subjects = to_labels(table[step.subject]).cat.codes.to_numpy(np.int64)
    frame = pd.DataFrame({"subject": subjects, "time": times, "row": row})
    frame = frame[(subjects >= 0) & (times >= 0)].sort_values("time", kind="stable")
    givers = frame[table[step.column].values.notna().to_numpy()[frame["row"]]]
    earlier = np.full(len(table), -1)
    for takers, known in (
        (frame[frame["row"] < own_rows], givers[givers["row"] < own_rows]),
        (frame[frame["row"] >= own_rows], givers),
    ):
        pairs = pd.merge_asof(takers, known, on="time", by="subject", allow_exact_matches=False)
        earlier[pairs["row_x"]] = pairs["row_y"].fillna(-1)
    return earlier


def _numbered_times(column: Column) -> np.ndarray:
    """Values such as "2. february.csv" or "visit 3" in the order of their one leading number."""
    names = column.values.cat.categories
    numbers = names.str.extract(r"^(\d+)\. |^\D*(\d+)\D*$").astype(float).max(axis=1)
    if numbers.isna().any() or numbers.duplicated().any():
        raise UserError(
            f"Column {quote(column.name)} cannot put the rows in time order. "
            "Choose a column of dates or numbers."
        )
    return TextCells.of_series(column.values).by_row(numbers.rank().to_numpy(np.int64), -1)
