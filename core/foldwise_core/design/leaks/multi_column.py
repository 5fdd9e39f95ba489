"""A few columns that give the answer away together, though none does alone.

Easy problems are solved well by a few columns too, so here the fit must be all but exact.
"""

from __future__ import annotations

from itertools import combinations

import numpy as np

from foldwise_core.design.leaks import single_column as single

EXACT_ACCURACY = 0.995
EXACT_R2 = 0.998
_MOST_TERMS = 6

Found = tuple[list[str], float] | None  # the columns, and their held-out score


def class_by_combination(columns: dict[str, np.ndarray], y: np.ndarray, folds: np.ndarray) -> Found:
    """Columns of few levels, the most telling first, whose combination settles the class."""
    classes = y.max() + 1

    def crossed(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return a * (b.max() + 1) + b

    def fit(level: np.ndarray) -> float:
        shares = single.class_shares(level[:1500], y[:1500], level.max() + 1, classes)
        return float(shares.max(axis=1).sum() / classes)

    def fit_of_few(level: np.ndarray) -> float:
        """Nearly empty cells would fit anything."""
        return fit(level) if np.count_nonzero(np.bincount(level[:1500])) <= len(y) / 10 else 0.0

    if len(columns) < 2:
        return None
    pairs = combinations(columns, 2)
    pair = max(pairs, key=lambda p: fit_of_few(crossed(columns[p[0]], columns[p[1]])))
    names = list(pair)
    level = single.levels(crossed(columns[names[0]], columns[names[1]]))
    while level.max() < len(y) / 10:
        if fit(level) >= EXACT_ACCURACY:
            score = single.class_by_level(level, y, folds)
            return (names, score) if score >= EXACT_ACCURACY else None
        # Beyond three, only yes/no columns: the target spread over a column for each class.
        others = [
            n for n in columns if n not in names and (len(names) < 3 or columns[n].max() == 1)
        ]
        if not others or len(names) >= max(3, min(classes - 1, 12)):
            break
        names.append(max(others, key=lambda name: fit_of_few(crossed(level, columns[name]))))
        level = single.levels(crossed(level, columns[names[-1]]))
    return None


def class_by_arithmetic(columns: dict[str, np.ndarray], y: np.ndarray, folds: np.ndarray) -> Found:
    """Two number columns whose difference, sum, ratio or product settles the class."""
    classes, few = y.max() + 1, slice(600)
    best, pair = 0.93, None
    with np.errstate(all="ignore"):
        for a, b in combinations(columns, 2):
            for operation in (np.subtract, np.add, np.divide, np.multiply):
                made = operation(columns[a][few], columns[b][few])
                order = y[few][np.argsort(made, kind="stable")]
                runs = np.bincount(order[1:], order[1:] == order[:-1], classes)
                if (
                    fit := (runs / np.maximum(np.bincount(order[1:], None, classes), 1)).mean()
                ) > best:
                    best, pair = fit, (a, b, operation)
        if pair is None:
            return None
        a, b, operation = pair
        made = operation(columns[a], columns[b])
    made = single.filled(np.where(np.isinf(made), np.nan, made))
    score = single.class_by_range(made, y, folds)
    return ([a, b], score) if score >= EXACT_ACCURACY and _drawn_by_rule(made, y) else None


def _drawn_by_rule(values: np.ndarray, y: np.ndarray) -> bool:
    """A rule cuts through crowded rows. Classes that are simply far apart have a gap between."""
    order, reach = np.argsort(values), len(y) // 30
    values, y = values[order], y[order]
    steps = np.diff(values)
    for cut in np.flatnonzero(y[1:] != y[:-1])[:50]:
        edges = np.clip(cut + reach * np.array([-3, -1, 1, 3]), 0, len(y) - 1)
        before, across, after = np.diff(values[edges])
        if across > 2 * max(before, after, steps[steps > 0].min()):
            return False
    return True


def amount_by_plain_sum(columns: dict[str, np.ndarray], y: np.ndarray, least: float) -> Found:
    """Columns that, added or taken away as they stand, explain that share of the variation."""
    names: list[str] = []
    left, best = y.astype(float), 0.0
    values = {name: np.nan_to_num(x) for name, x in columns.items()}
    while len(names) < 40 and values and best < 0.9999:
        options = (
            (np.var(left - sign * x), name, sign) for name, x in values.items() for sign in (1, -1)
        )
        variance, name, sign = min(options)
        if variance >= 0.9 * left.var() and (best >= least or variance >= left.var()):
            break
        names.append(name)
        left = left - sign * values.pop(name)
        best = float(1 - left.var() / y.var())
    same_level = abs(left.mean()) <= 0.25 * y.std()
    return (names, best) if best >= least and same_level else None


def amount_by_formula(columns: dict[str, np.ndarray], y: np.ndarray, folds: np.ndarray) -> Found:
    """A weighted sum of a few columns, or a product or ratio, which is a sum of logarithms."""
    found = _by_sum(columns, y, folds)
    if found is None and (positive := y > 0).mean() >= 0.8:
        kept = ((name, x[positive]) for name, x in columns.items())
        logs = {name: np.log(x) for name, x in kept if not (x <= 0).any()}
        found = _by_sum(logs, np.log(y[positive]), folds[positive])
    return found


def _by_sum(columns: dict[str, np.ndarray], y: np.ndarray, folds: np.ndarray) -> Found:
    if len(columns) < 2 or y.min() == y.max():
        return None
    names, values = list(columns), np.column_stack(list(columns.values()))
    centred = np.nan_to_num(values - np.nansum(values, axis=0) / len(y))
    centred -= centred.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-300)
    target = (y - y.mean()) / np.linalg.norm(y - y.mean())
    # Take in too many and then thin them: revenue and cost may each say little of profit.
    chosen = _forward(centred, target, min(len(y) // 5, 30 if len(names) <= 2_000 else _MOST_TERMS))
    found = None
    while len(chosen) > 1:
        complete = ~np.isnan(values[:, chosen]).any(axis=1)
        if len(chosen) <= _MOST_TERMS and complete.mean() >= 0.5:
            score = single.amount_by_line(values[complete][:, chosen], y[complete], folds[complete])
            if score >= EXACT_R2:
                found = [names[index] for index in sorted(chosen)], score
        inverse = np.linalg.pinv(centred[:, chosen].T @ centred[:, chosen])
        weights = inverse @ (centred[:, chosen].T @ target)
        chosen.pop(int((weights**2 / np.maximum(np.diag(inverse), 1e-300)).argmin()))
    return found


def _forward(unit_columns: np.ndarray, target: np.ndarray, most: int) -> list[int]:
    """Each step adds the column that explains most of what is still unexplained."""
    chosen: list[int] = []
    basis = np.empty((len(target), 0))
    left, reach = (unit_columns**2).sum(axis=0), target @ unit_columns
    for _ in range(most):
        gains = np.where(left > 1e-9, reach**2 / np.maximum(left, 1e-9), 0)
        if gains.max() < 1e-12:
            break
        chosen.append(int(gains.argmax()))
        new = unit_columns[:, chosen[-1]] - basis @ (unit_columns[:, chosen[-1]] @ basis)
        new /= np.linalg.norm(new)
        overlap = new @ unit_columns
        basis, left, reach = np.c_[basis, new], left - overlap**2, reach - overlap * (new @ target)
    return chosen
