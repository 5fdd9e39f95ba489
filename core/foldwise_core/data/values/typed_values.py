"""A value that the user typed for a cell, read as its column's kind."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.cells import strings
from foldwise_core.data.values.dates import read_dates
from foldwise_core.data.values.parse_numbers import read_numbers
from foldwise_core.errors import UserError
from foldwise_core.wording import quote, suggest_name


def with_typed_value(column: Column, text: str) -> Column:
    """The column with one more row at its end. An empty text is a missing value."""
    values, text = column.values, text.strip()
    value = _read(column, text) if text else None
    if column.kind == "text" and text and text not in values.cat.categories:
        values = values.cat.add_categories([text])
    longer = pd.concat([values, pd.Series([value], dtype=values.dtype)], ignore_index=True)
    return Column(column.name, column.kind, longer)


def _read(column: Column, text: str) -> object:
    said = f"Column {quote(column.name)}: {quote(text)}"
    if column.kind == "number":
        (number,) = read_numbers(strings([text])).values
        if np.isnan(number):
            raise UserError(f"{said} is not a number. Type one such as 12.5, or leave it empty.")
        return number
    if column.kind == "date":
        (date,) = read_dates(strings([text])).values
        if np.isnat(date):
            raise UserError(f"{said} is not a date. Type one such as 2024-12-31.")
        return date
    if column.kind == "category" and text not in (known := column.values.cat.categories):
        raise UserError(f"{said} is not one of its values. {suggest_name(text, known[:1_000])}")
    return text
