"""Codes that hold the answer in one of their parts, as 2013FAIL does."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.leaks import single_column as single

_PART = re.compile(r"\d+|[^\W\d_]+")
_POSITIONS = (0, 1, 2, -1, -2)
_LEAST_ACCURACY = 0.98


def answer_in_code(
    column: Column, rows: np.ndarray, y: np.ndarray, folds: np.ndarray
) -> tuple[str, str, float] | None:
    """A code, its part that gives the class away, and that part's held-out balanced accuracy."""
    most = 3 * (y.max() + 1)
    if column.kind != "category" or len(column.values.array.categories) <= most:
        return None
    which, codes = pd.factorize(column.values.iloc[rows].astype(object).fillna(""))
    parts = [_PART.findall(code) for code in codes]
    for at in _POSITIONS:
        chosen = [each[at] if len(each) > max(at, -at - 1, 1) else "" for each in parts]
        level = pd.factorize(np.array(chosen, dtype=object))[0][which]
        if 0 < level.max() < most:
            score = single.class_by_level(level, y, folds)
            if score >= _LEAST_ACCURACY:
                example = next(place for place, part in enumerate(chosen) if part)
                return codes[example], chosen[example], score
    return None
