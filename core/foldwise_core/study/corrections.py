"""The labels that the user corrected, and the study with them in place."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.data.table import BEFORE_CORRECTION
from foldwise_core.data.values.labels import match_label, to_labels
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task


def row_checksums(study: Study, rows: Sequence[int]) -> list[int]:
    """Of the cells as they were read, so that no change of a kind or a step alters them."""
    data, sums = study.data, []
    for row in rows:
        table = data.table if row < len(data.table) else data.test_table
        at = row if table is data.table else row - len(data.table)
        columns = table.columns if table and at < len(table) else ()
        cells = [
            str(column.values.iloc[at]) for column in columns if column.name in data.first_table
        ]
        sums.append(zlib.crc32(repr(cells).encode()))
    return sums


def corrected_labels(study: Study) -> dict[int, int]:
    """For each row whose correction still applies, its new class."""
    given = study.recipe.judging.corrections if study.task is Task.CLASSIFICATION else ()
    now = row_checksums(study, [each.row for each in given])
    return {
        each.row: study.classes.index(each.label)
        for each, cells in zip(given, now, strict=True)
        if cells == each.cells and each.label in study.classes
    }


def labels_before(study: Study) -> dict[int, int]:
    """In a table that was saved with corrections: the class that each corrected row had."""
    name = "".join(study.recipe.targets) + BEFORE_CORRECTION
    if study.task is not Task.CLASSIFICATION or name not in study.table:
        return {}
    old = to_labels(study.table[name]).dropna()
    labels = {row: match_label(label, study.classes) for row, label in old.items()}
    return {row: study.classes.index(x) for row, x in labels.items() if x in study.classes}


def with_corrections(study: Study, labels: dict[int, int]) -> Study:
    """Each corrected cell is spelled as another cell of its new class is."""
    if not labels or study.actual is None:
        return study
    source, known = np.arange(len(study.table)), study.actual[study.rows]
    for row, label in labels.items():
        source[row] = next(iter(study.rows[known == label]), row)
    target = study.table[study.recipe.targets[0]]
    columns = tuple(c.at(source) if c is target else c for c in study.table.columns)
    return replace(study, table=replace(study.table, columns=columns), actual=study.actual[source])


def corrected_table(study: Study, as_written: bool = True) -> pd.DataFrame:
    """Every row and column, and then the label that each corrected row had."""

    def cells(of: Study) -> dict[str, pd.Series]:
        return {
            c.name: c.written if as_written and c.written is not None else c.values
            for c in of.table.columns
        }

    labels, target = corrected_labels(study), study.recipe.targets[0]
    table = pd.DataFrame(cells(with_corrections(study, labels)))
    old = cells(study)[target].astype(object).where(table.index.isin(labels))
    earlier = table.get(target + BEFORE_CORRECTION, old).astype(object)
    return table.assign(**{target + BEFORE_CORRECTION: earlier.where(earlier.notna(), old)})
