"""The development rows of a study, in the forms that the checks share."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from foldwise_core.data.table import Column, Table
from foldwise_core.study.study import Study
from foldwise_core.tasks import NUMBERS, ONE_CLASS, Task
from foldwise_core.wording import quote

FOLDS = 5
_SAMPLE_ROWS = 6_000
_SAMPLE_CELLS = 5_000_000


def quote_whole(name: str) -> str:
    """A column's name, uncut: two long names may differ only at their ends."""
    return quote(name, len(name) + 1)


def is_coded(column: Column) -> bool:
    return isinstance(column.values.dtype, pd.CategoricalDtype)


def column_values(column: Column, rows: np.ndarray) -> np.ndarray:
    """Numbers, times or the codes of categories as floats, with NaN where a cell is missing."""
    if is_coded(column):
        codes = column.values.array.codes[rows]
        return np.where(codes < 0, np.nan, codes)
    values = column.values.to_numpy()[rows]
    if values.dtype.kind == "M":
        return np.where(np.isnat(values), np.nan, values.astype(np.int64))
    return values


def are_whole(values: np.ndarray) -> bool:
    return not (values % 1 > 0).any()


def rank_transform(values: np.ndarray) -> np.ndarray:
    """Places from 0 to 1, so that no outlier rules a comparison. Equal values share a place."""
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[inverse] / max(len(values), 1)


def resemblance(values: np.ndarray, coded: bool, a: np.ndarray, b: np.ndarray) -> float:
    """How alike the places `a` are to the places `b`: 0 by chance, 1 if equal, NaN if constant."""
    x, y = values[a], values[b]
    both = ~np.isnan(x) & ~np.isnan(y)
    pooled, pairs = np.r_[x[both], y[both]], int(both.sum())
    if pairs < 3 or pooled.min() == pooled.max():
        return np.nan
    if coded:
        chance = ((np.unique(pooled, return_counts=True)[1] / len(pooled)) ** 2).sum()
        return float(((pooled[:pairs] == pooled[pairs:]).mean() - chance) / (1 - chance))
    indices = rank_transform(pooled) - 0.5
    return float((indices[:pairs] * indices[pairs:]).mean() / (indices**2).mean())


def beyond_chance(likeness: float, pairs: int, least: float) -> bool:
    return bool(likeness >= max(least, 3.5 / np.sqrt(max(pairs, 1))))


class CheckContext:
    """Sealed rows are never in here."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.recipe = study.recipe
        self.rows = study.rows
        self.inputs = [study.table[name] for name in study.inputs]
        # Columns that an earlier check has accounted for: an ID is not also reported as a leak.
        self.explained: set[str] = set()
        # Subjects or copies, by row of the table. Split up, they would make any column look a leak.
        self.constraints = study.design.subjects
        self.is_copy = np.zeros(len(study.table), dtype=bool)

    def random(self) -> np.random.Generator:
        # Not the recipe's seed: trying another split should not change what is noticed.
        return np.random.default_rng(0)

    def table(self) -> Table:
        """For a check that takes a whole table. It may be a copy."""
        table = self.study.table
        return table if len(self.rows) == len(table) else table.take(self.rows)

    @cached_property
    def glance(self) -> np.ndarray:
        """A few rows from all over the table, to pass over most columns cheaply."""
        return self.rows[:: max(1, len(self.rows) // 100)]

    @cached_property
    def sample(self) -> np.ndarray:
        """Rows in random order. Large classes are thinned, so that small ones stay whole."""
        most = int(np.clip(_SAMPLE_CELLS // max(len(self.inputs), 1), 300, _SAMPLE_ROWS))
        rows, actual = self.random().permutation(self.rows), self.study.actual
        if len(rows) <= most or actual is None or self.study.task not in ONE_CLASS:
            return rows[:most]
        turn = pd.Series(actual[rows]).groupby(actual[rows]).cumcount().to_numpy()
        return rows[turn < max(most // max(len(self.study.classes), 1), 2 * FOLDS)]

    @cached_property
    def folds(self) -> np.ndarray:
        """For the sample: each class is dealt out evenly, and tied rows stay in one fold."""
        actual = self.study.actual
        if self.constraints is not None:
            return pd.factorize(self.constraints[self.sample])[0] % FOLDS
        folds = np.arange(len(self.sample)) % FOLDS
        if actual is not None and self.study.task in ONE_CLASS + NUMBERS:
            folds[np.argsort(actual[self.sample], kind="stable")] = folds.copy()
        return folds

    def target_resemblance(self, a: np.ndarray, b: np.ndarray) -> float:
        """How alike the answers of the rows `a` are to those of the rows `b`."""
        actual = self.study.actual
        if actual is None or not len(a):
            return 0.0
        answers = actual[np.r_[a, b]].reshape(2 * len(a), -1).astype(float)
        first, second = np.arange(len(a)), np.arange(len(a), 2 * len(a))
        coded = self.study.task is not Task.REGRESSION
        each = [resemblance(answer, coded, first, second) for answer in answers.T[:20]]
        return 0.0 if np.isnan(each).all() else float(np.nanmean(each))

    def neighbours(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Some pairs of rows that are next to each other in the order of the values."""
        indices = self.random().permutation(np.flatnonzero(~np.isnan(values)))[:50_000]
        rows = self.rows[indices[np.argsort(values[indices], kind="stable")]]
        step = len(rows) // 10_000 + 1
        return rows[:-1:step], rows[1::step]


def outcome_signals(task: Task, actual: np.ndarray) -> np.ndarray:
    """A few lines of numbers that stand for the outcomes: ranks, or the commonest classes."""
    if task is Task.MULTILABEL:
        return actual[:, np.argsort(-actual.sum(axis=0))[:5]].T.astype(float)
    if task is Task.REGRESSION:
        return rank_transform(actual)[None]
    sizes = np.bincount(actual)
    return (actual == np.argsort(-sizes)[: min(np.count_nonzero(sizes) - 1, 5), None]).astype(float)


def sum_of_squares(values: np.ndarray, parts: np.ndarray) -> float:
    """Around each part's mean."""
    means = np.bincount(parts, values) / np.maximum(np.bincount(parts), 1)
    return float(((values - means[parts]) ** 2).sum())


def go_together(signals: np.ndarray, codes: np.ndarray, least: float, chance: float) -> bool:
    """Whether rows with one code are alike in some signal, by a one-way analysis of variance.

    `least` is the smallest design effect that matters, and `chance` the significance level.
    """
    parts = pd.factorize(codes)[0]
    sizes, rows = np.bincount(parts), len(parts)
    between, within = len(sizes) - 1, rows - len(sizes)
    if min(between, within) < 1:
        return False
    weighted_size = float(sizes @ sizes) / rows
    for values in signals:
        total, left = float(values.var()) * rows, sum_of_squares(values, parts)
        ratio = (total - left) / between / max(left / within, 1e-12)
        intraclass = (ratio - 1) / (ratio - 1 + (rows - weighted_size) / between)
        clear = fdtrc(between, within, max(ratio, 0)) < chance / len(signals)
        if clear and 1 + (weighted_size - 1) * intraclass >= least:
            return True
    return False
