"""How well one column alone predicts the answers, on rows that were held out."""

from __future__ import annotations

import heapq
import re

import numpy as np
import pandas as pd

from foldwise_core.design.context import FOLDS


def filled(values: np.ndarray) -> np.ndarray:
    """Being missing becomes a value of its own, below all others."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    if missing.all():
        return np.zeros(len(values))
    low, high = np.nanmin(values), np.nanmax(values)
    return np.where(missing, low - max(high - low, 1), values)


def levels(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True)[1]


def binned(values: np.ndarray, bins: int) -> np.ndarray:
    """About equally full bins. A value that fills a bin has it to itself."""
    edges = np.sort(values)[len(values) // (2 * bins) :: max(len(values) // bins, 1)]
    return np.searchsorted(edges, values) + np.searchsorted(edges, values, "right")


def balanced_accuracy(actual: np.ndarray, predicted: np.ndarray) -> float:
    return float((np.bincount(actual, actual == predicted) / np.bincount(actual)).mean())


def r_squared(actual: np.ndarray, predicted: np.ndarray) -> float:
    spread = ((actual - actual.mean()) ** 2).sum()
    return float(1 - ((actual - predicted) ** 2).sum() / spread) if spread > 0 else 0.0


def class_shares(level: np.ndarray, actual: np.ndarray, size: int, classes: int) -> np.ndarray:
    """The share of each class's rows that is at each level, so that every class weighs the same."""
    counts = np.bincount(level * classes + actual, minlength=size * classes).reshape(size, classes)
    return counts / np.maximum(counts.sum(axis=0), 1)


def class_by_level(level: np.ndarray, actual: np.ndarray, folds: np.ndarray) -> float:
    """Balanced accuracy of a look-up table. A level new to it gets the commonest class."""
    size, classes = level.max() + 1, actual.max() + 1
    predicted, lean = np.empty_like(actual), 1e-12 * np.bincount(actual) / len(actual)
    for test in (folds == fold for fold in range(FOLDS)):
        shares = class_shares(level[~test], actual[~test], size, classes)
        predicted[test] = (shares + lean).argmax(axis=1)[level[test]]
    return balanced_accuracy(actual, predicted)


def class_by_range(values: np.ndarray, actual: np.ndarray, folds: np.ndarray) -> float:
    """Balanced accuracy of a small decision tree."""
    classes, predicted = actual.max() + 1, np.zeros_like(actual)
    for test in (folds == fold for fold in range(FOLDS)):
        if test.all():
            return 0.0
        distinct, level = np.unique(values[~test], return_inverse=True)
        shares = class_shares(level, actual[~test], len(distinct), classes)
        totals = np.vstack([np.zeros(classes), shares.cumsum(axis=0)])
        cuts = _cuts(totals, most=2 * classes)
        verdicts = np.diff(totals[np.r_[0, cuts, len(distinct)]], axis=0).argmax(axis=1)
        between = distinct[cuts - 1] / 2 + distinct[cuts] / 2
        predicted[test] = verdicts[np.searchsorted(between, values[test])]
    return balanced_accuracy(actual, predicted)


def _cuts(totals: np.ndarray, most: int) -> np.ndarray:
    """The places at which to split cumulative class shares, best first by Gini impurity."""

    def purity(shares: np.ndarray) -> np.ndarray:
        return (shares**2).sum(axis=-1) / np.maximum(shares.sum(axis=-1), 1e-12)

    def offer(start: int, end: int) -> None:
        if end - start > 1:
            inner = totals[start + 1 : end]
            gains = purity(inner - totals[start]) + purity(totals[end] - inner)
            gain = gains.max() - purity(totals[end] - totals[start])
            if gain > 0.02:
                heapq.heappush(waiting, (-gain, start, start + 1 + int(gains.argmax()), end))

    waiting: list[tuple[float, int, int, int]] = []
    cuts: list[int] = []
    offer(0, len(totals) - 1)
    while waiting and len(cuts) < most:
        _, start, cut, end = heapq.heappop(waiting)
        cuts.append(cut)
        offer(start, cut)
        offer(cut, end)
    return np.array(sorted(cuts), dtype=int)


def class_by_words(texts: list[str], y: np.ndarray, folds: np.ndarray) -> tuple[list[str], float]:
    """Each class's most telling word, and their balanced accuracy on other rows."""
    bags = [dict.fromkeys(re.findall(r"\w+", text[:2_000].casefold())) for text in texts]
    row = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    word, vocabulary = pd.factorize(np.array([w for bag in bags for w in bag], dtype=object))
    y, picking = levels(y), folds % 2 == 0
    classes, mine = y.max() + 1, picking[row]
    if not len(word) or classes > 20 or np.bincount(y[~picking], None, classes).min() < FOLDS:
        return [], 0.0
    counts = np.bincount(word[mine] * classes + y[row[mine]], minlength=len(vocabulary) * classes)
    shares = counts.reshape(-1, classes) / np.maximum(np.bincount(y[picking], None, classes), 1)
    telling = np.unique((2 * shares - shares.sum(axis=1, keepdims=True)).argmax(axis=0))
    pattern = sum(np.bincount(row[word == w], None, len(y)) << i for i, w in enumerate(telling))
    level = levels(np.asarray(pattern))
    verdicts = class_shares(level[picking], y[picking], level.max() + 1, classes).argmax(axis=1)
    return list(vocabulary[telling]), balanced_accuracy(y[~picking], verdicts[level[~picking]])


def level_means(level: np.ndarray, values: np.ndarray, size: int = 0) -> np.ndarray:
    counts = np.bincount(level, minlength=size)
    return np.where(counts, np.bincount(level, values, size) / np.maximum(counts, 1), values.mean())


def amount_by_level(level: np.ndarray, actual: np.ndarray, folds: np.ndarray) -> float:
    """R² of each level's mean."""
    predicted = np.zeros(len(actual))
    for test in (folds == fold for fold in range(FOLDS)):
        if test.all():
            return 0.0
        predicted[test] = level_means(level[~test], actual[~test], level.max() + 1)[level[test]]
    return r_squared(actual, predicted)


def amount_by_curve(values: np.ndarray, actual: np.ndarray, folds: np.ndarray) -> float:
    """R² of a curve through the means of bins."""
    predicted = np.zeros(len(actual))
    for test in (folds == fold for fold in range(FOLDS)):
        if test.all():
            return 0.0
        x, y = values[~test], actual[~test]
        level = levels(binned(x, int(np.clip(len(x) // 8, 2, 100))))
        predicted[test] = np.interp(values[test], level_means(level, x), level_means(level, y))
    return r_squared(actual, predicted)


def amount_by_line(inputs: np.ndarray, actual: np.ndarray, folds: np.ndarray) -> float:
    """R² of least squares on one column or a few."""
    inputs = inputs.reshape(len(actual), -1)
    scaled = (inputs - inputs.mean(axis=0)) / np.maximum(inputs.std(axis=0), 1e-300)
    design, predicted = np.c_[np.ones(len(actual)), scaled], np.zeros(len(actual))
    for test in (folds == fold for fold in range(FOLDS)):
        predicted[test] = design[test] @ np.linalg.lstsq(design[~test], actual[~test])[0]
    return r_squared(actual, predicted)
