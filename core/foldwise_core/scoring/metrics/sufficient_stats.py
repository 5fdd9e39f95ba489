"""What each row adds to the totals from which the metrics are worked out.

A metric that is a function of totals can be had for every fold, or for hundreds of resamples, by
adding the same terms up in another way.
"""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from foldwise_core.results import Predictions

Totals = dict[str, np.ndarray]  # the first axis runs over folds, repeats or resamples

MEDIAN_BINS = 256


@dataclass(frozen=True, eq=False)
class SparseStat:
    """A sparse term of `width` columns, with a 1 (or an amount) at each pair of row and column."""

    rows: np.ndarray | slice
    columns: np.ndarray
    width: int
    amounts: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class RowStats:
    added: dict[str, np.ndarray | SparseStat]
    fixed: Totals = field(default_factory=dict)  # the same however the rows are added up


def safe_divide(top: np.ndarray | float, bottom: np.ndarray | float) -> np.ndarray:
    """NaN wherever the bottom is 0."""
    return top / np.where(bottom == 0, np.nan, bottom)


def nanmean(values: np.ndarray, weights: np.ndarray | float = 1.0) -> np.ndarray:
    """The weighted mean along the last axis, skipping NaN."""
    known = ~np.isnan(values)
    return safe_divide((np.where(known, values, 0) * weights).sum(-1), (known * weights).sum(-1))


def sum_by_index(
    term: np.ndarray | SparseStat, index: np.ndarray, size: int, weight: np.ndarray | None
) -> np.ndarray:
    """The term's total over the rows that share each value of `index`."""
    if not isinstance(term, SparseStat):
        return np.bincount(index, term if weight is None else term * weight, size)
    amounts = term.amounts
    if weight is not None:
        amounts = weight[term.rows] if amounts is None else amounts * weight[term.rows]
    cells = index[term.rows] * term.width + term.columns
    return np.bincount(cells, amounts, size * term.width).reshape(size, -1).astype(float)


def get_y_true(p: Predictions) -> np.ndarray:
    assert p.actual is not None
    return p.actual


def get_y_pred(p: Predictions) -> np.ndarray:
    assert p.predicted is not None
    return p.predicted


def is_class(answers: np.ndarray, index: int) -> np.ndarray:
    """Whether each row's answer is, or includes, the class at that place."""
    return answers[:, index] if answers.ndim == 2 else answers == index


def is_right(p: Predictions) -> np.ndarray:
    """Whether each row's class, or whole set of labels, is predicted."""
    return (get_y_true(p) == get_y_pred(p)).reshape(len(p), -1).all(axis=1)


def classification_stats(p: Predictions) -> RowStats:
    actual, width, everyone = get_y_true(p), len(p.classes), slice(None)
    added: dict[str, np.ndarray | SparseStat] = {"actual": SparseStat(everyone, actual, width)}
    if p.predicted is not None:
        right = np.flatnonzero(actual == p.predicted)
        added["predicted"] = SparseStat(everyone, p.predicted, width)
        added["hits"] = SparseStat(right, actual[right], width)
    if p.scores is not None and p.probabilities:
        # A class that has neither rows nor scores takes no part.
        scored = ~np.isnan(p.scores[0])
        scores = p.scores if scored.all() else p.scores[:, scored]
        given = p.scores[np.arange(len(p)), actual]
        tiny = np.finfo(float).eps
        added["log_loss"] = -np.log(np.clip(given, tiny, 1 - tiny))
        squares = np.einsum("ij,ij->i", scores, scores) - 2 * given + 1
        added["brier"] = squares / 2 if scores.shape[1] == 2 else squares
    return RowStats(added)


def multilabel_stats(p: Predictions) -> RowStats:
    def marks(ticks: np.ndarray) -> SparseStat:
        rows, columns = np.nonzero(ticks)
        return SparseStat(rows, columns, len(p.classes))

    actual = get_y_true(p)
    added: dict[str, np.ndarray | SparseStat] = {"actual": marks(actual)}
    if p.predicted is not None:
        both = actual & p.predicted
        added |= {"predicted": marks(p.predicted), "hits": marks(both)}
        added["exact"] = (actual == p.predicted).all(axis=1)
        # Rows of one kind share their counts of hits, misses and false alarms, and so their scores.
        shape = (len(p.classes) + 1,) * 3
        codes = np.ravel_multi_index((both.sum(1), actual.sum(1), p.predicted.sum(1)), shape)
        kinds, kind = np.unique(codes, return_inverse=True)
        added["kinds"] = SparseStat(slice(None), kind, len(kinds))
        return RowStats(
            added, {"kind_counts": np.array(np.unravel_index(kinds, shape), dtype=float)}
        )
    return RowStats(added)


def regression_stats(p: Predictions) -> RowStats:
    actual = get_y_true(p)
    error = np.abs(get_y_pred(p) - actual)
    centred = actual - actual.mean() if np.ptp(actual) else np.zeros(len(p))
    ordered = np.sort(error)
    levels = np.unique(ordered[np.linspace(0, len(p) - 1, MEDIAN_BINS).astype(int)])
    added: dict[str, np.ndarray | SparseStat] = {
        "absolute": error,
        "squared": error**2,
        "relative": safe_divide(error, np.abs(actual)),
        "centred": centred,
        "centred_squared": centred**2,
        "error_bins": SparseStat(slice(None), np.searchsorted(levels, error), len(levels)),
    }
    return RowStats(added, {"error_levels": levels})


def median_error(p: Predictions) -> float:
    error = np.abs(get_y_pred(p) - get_y_true(p))
    if p.design.row_weights is None:
        return float(np.median(error))
    order = np.argsort(error)
    below = np.cumsum(p.weights[order])
    middle = [np.searchsorted(below, below[-1] / 2, side=side) for side in ("left", "right")]
    return float(error[order].take(middle, mode="clip").mean())
