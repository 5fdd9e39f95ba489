"""The predictions of a second reading, as tables that are stored with a run."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from foldwise_core.design.signs import Sign
from foldwise_core.results import Predictions, Results, Scheme, row_fields

_SIGNS = "signs"


def read_signs(results: Results) -> list[Sign]:
    """Of a run of format 2, which took the lenient reading and tried the cautious one after."""
    tables = (model.tables[_SIGNS] for model in results.models if _SIGNS in model.tables)
    return [
        Sign(
            code=row["code"],
            seen=row["seen"],
            detail=row["detail"],
            columns=tuple(row["columns"]),
            sorted_by_input=row["sorted_by_input"],
        )
        for table in tables
        for row in table.to_dict("records")
    ]


def with_retest(results: Results, model: str, key: str, predictions: Predictions) -> Results:
    """A field with a value for each class becomes the columns "scores 0", "scores 1"..."""
    columns = {}
    for name, values in predictions.columns().items():
        if values.ndim == 1:
            columns[name] = values
        else:
            columns |= {f"{name} {place}": each for place, each in enumerate(values.T)}
    return results.with_tables(model, **{f"retest_{key}": pd.DataFrame(columns)})


def read_retest(results: Results, model: str, key: str) -> Predictions | None:
    """A model's predictions under the other reading, if it was tested so."""
    usual, table = results[model].test, results[model].tables.get(f"retest_{key}")
    if usual is None or table is None:
        return None
    arrays = {}
    for name in dict.fromkeys(column.split()[0] for column in table.columns):
        arrays[name] = (table[name] if name in table else table.filter(like=f"{name} ")).to_numpy()
    scheme: Scheme = "folds" if table["fold"].max() > 0 else "single"
    return replace(usual, scheme=scheme, **row_fields(arrays))
