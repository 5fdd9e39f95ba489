"""A class that is a rule over the inputs: a cut through a sum of items, or the largest count."""

from __future__ import annotations

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.design.context import column_values
from foldwise_core.design.leaks import single_column as single
from foldwise_core.thread_limits import single_threaded_import

Rule = tuple[list[str], str, float]  # the columns, how they are used, and the balanced accuracy
_LEAST_ACCURACY = 0.97
_MOST_COLUMNS = 60
_MOST_ROWS = 2_000
_ROWS_FOR_A_WEIGHT = 40
_WIDEST_GAP = 0.7  # standard deviations between the classes' nearest tenths


def spelt_out(
    columns: list[Column], rows: np.ndarray, y: np.ndarray, folds: np.ndarray
) -> Rule | None:
    """`columns` come most telling first, and `y` counts classes from 0."""
    rows, y, folds = rows[:_MOST_ROWS], single.levels(y[:_MOST_ROWS]), folds[:_MOST_ROWS]
    every = (
        (c.name, column_values(c, rows)) for c in columns[:_MOST_COLUMNS] if c.kind == "number"
    )
    amounts = {name: x for name, x in every if np.isnan(x).mean() <= 0.05 and np.nanstd(x) > 0}
    if len(amounts) < 2 or not 1 <= y.max() < 12 or len(y) < 5 * len(amounts):
        return None
    names, x = np.array(list(amounts)), np.nan_to_num(np.column_stack(list(amounts.values())))
    standard = (x - x.mean(axis=0)) / x.std(axis=0)
    classes = np.eye(y.max() + 1)[y]
    weights = np.linalg.lstsq(standard, classes - classes.mean(axis=0))[0]
    if found := _largest(x, y, weights):
        return names[found[0]].tolist(), "the largest of", found[1]
    # Of bands of one sum, the lowest and the highest follow it most closely.
    label = int((standard @ weights).std(axis=0).argmax())
    line = weights[:, label]
    if single.class_by_range(standard @ line, y, folds) < 0.85:
        return None
    if found := _plain_sum(x, y, folds, line):
        return names[found[0]].tolist(), "the sum of", found[1]
    if found := _weighted_sum(standard, y == label, folds):
        return names[found[0]].tolist(), "a formula of", found[1]
    return None


def _largest(x: np.ndarray, y: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, float] | None:
    own = weights.argmax(axis=0)
    if len(set(own)) < max(len(own), 3):  # two columns are compared elsewhere
        return None
    values = x[:, own]
    top = values == values.max(axis=1, keepdims=True)
    right = top[np.arange(len(y)), y]
    score = float((np.bincount(y, right) / np.bincount(y)).mean())
    few_ties = (top.sum(axis=1) == 1).mean() >= 0.5
    # Under a rule some rows are close calls. Classes that are simply far apart have none.
    lead = np.diff(np.sort(values, axis=1)[:, -2:], axis=1)[:, 0]
    close = np.quantile(lead, 0.05) <= 0.35 * np.median(lead)
    return (np.sort(own), score) if score >= 0.99 and few_ties and close else None


def _plain_sum(
    x: np.ndarray, y: np.ndarray, folds: np.ndarray, line: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """The most telling columns, each added or taken away once."""
    order = np.argsort(-np.abs(line))
    sums = np.cumsum(x[:, order] * np.sign(line[order]), axis=1)
    changes = [np.count_nonzero(np.diff(y[np.argsort(each, kind="stable")])) for each in sums.T]
    terms = 3 + int(np.argmin(changes[2:])) if len(changes) > 2 else 2
    total = sums[:, terms - 1]
    score = single.class_by_range(total, y, folds)
    crowded = _is_crowded(total, y == y[total.argmax()])
    return (
        (np.sort(order[:terms]), score)
        if score >= _LEAST_ACCURACY and crowded and _is_sharp(total, y == y[total.argmax()])
        else None
    )


def _weighted_sum(
    standard: np.ndarray, y: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, float] | None:
    """A line that parts held-out rows all but exactly, though it runs through the thick of them."""
    train = folds > 0
    if (
        len(y) < _ROWS_FOR_A_WEIGHT * standard.shape[1]
        or len(set(y[train])) + len(set(y[~train])) < 4
    ):
        return None
    with single_threaded_import():
        from sklearn.linear_model import LogisticRegression
    model = LogisticRegression(C=1e4, max_iter=500, tol=1e-6).fit(standard[train], y[train])
    margin, weights = model.decision_function(standard), np.abs(model.coef_[0])
    score = single.balanced_accuracy(y[~train] * 1, margin[~train] > 0)
    exact = np.mean((margin[train] > 0) != y[train]) <= 0.002
    if score >= _LEAST_ACCURACY and exact and _is_crowded(margin, y):
        return np.flatnonzero(weights >= 0.1 * weights.max()), score
    return None


def _is_crowded(values: np.ndarray, above: np.ndarray) -> bool:
    """Whether the cut runs through the thick of the rows, and not through a gap between classes."""
    gap = np.quantile(values[above], 0.1) - np.quantile(values[~above], 0.9)
    return bool(gap < _WIDEST_GAP * values.std())


def _is_sharp(values: np.ndarray, above: np.ndarray) -> bool:
    """Whether the rows nearest the cut are on its right side too, but for slips."""
    order = np.argsort(values, kind="stable")
    cut, reach = int((~above).sum()), max(len(values) // 20, 10)
    near = np.arange(max(cut - reach, 0), min(cut + reach, len(values)))
    return bool(np.mean(above[order[near]] != (near >= cut)) <= 0.08)
