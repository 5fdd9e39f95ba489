"""Folds of consecutive rows (blocked cross-validation)."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

_MOST_SECTIONS = 50
_SHORTEST_SECTION = 20  # rows, on average
_MOST_COLUMNS = 200


def file_sections(study: Study) -> np.ndarray:
    """For each development row, its section: the class, and any categories, that sort the file.

    A fold that held a whole class or region would test what no model could have learnt.
    """
    rows = study.rows
    sections = np.zeros(len(rows), dtype=np.int64)
    classes = None
    if study.task is Task.CLASSIFICATION and study.actual is not None:
        classes = study.actual[rows]
        if _runs(classes) <= 2 * len(study.classes):
            sections = pd.factorize(classes)[0]
    most = min(_MOST_SECTIONS, len(rows) // _SHORTEST_SECTION)
    for name in study.inputs[:_MOST_COLUMNS]:
        values = study.table[name].values
        if study.table[name].kind == "date" or values.iloc[rows[:500]].nunique() > most:
            continue
        if values.dtype == float and (values.iloc[rows] % 1 > 0).any():
            continue  # a rate that is revised now and then marks time, and sorts nothing
        codes = pd.factorize(values.iloc[rows], use_na_sentinel=False)[0]
        if _runs(codes) > most:
            continue
        # Sorted by it, perhaps within an earlier column: no value comes back within a section.
        finer = pd.factorize(sections * (codes.max() + 1) + codes)[0]
        if finer.max() < most and _runs(finer) <= max(finer.max() + 1, _runs(sections)):
            sections = finer
    if classes is not None:
        finer = pd.factorize(sections * len(study.classes) + classes)[0]
        if _runs(finer) <= finer.max() + 1:  # sorted by class within each category
            sections = finer
    return sections


def _runs(codes: np.ndarray) -> int:
    return int(np.count_nonzero(codes[1:] != codes[:-1])) + 1


def assign_consecutive_folds(study: Study, folds: int) -> np.ndarray:
    """A fold for each development row: an equal stretch of each section. Subjects stay whole."""
    by_section = pd.Series(sections := file_sections(study)).groupby(sections)
    through = (by_section.cumcount().to_numpy() + 0.5) / np.bincount(sections)[sections]
    parts = (through * folds).astype(int)
    if study.design.subjects is not None:
        _, first, subject = np.unique(
            study.design.subjects[study.rows], return_index=True, return_inverse=True
        )
        parts = parts[first][subject]
    return parts
