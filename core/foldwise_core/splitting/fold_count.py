"""The default number of folds: no more than a narrow interval needs."""

from __future__ import annotations

import numpy as np

from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

USUAL_FOLDS = 10
# The corrected t interval reaches 6.8 standard errors either way with three folds, and 4.2 with
# five. From so many cases, that is under 0.01 for any rate among them.
_CASES_NEEDED = {3: 150_000, 5: 50_000}
_CURVE_CASES = 10_000


def fold_count(study: Study) -> int:
    """The number of folds that was given, or else the default for this study."""
    given = study.recipe.folds
    return (fewer_folds(study) or USUAL_FOLDS) if given is None else given


def fewer_folds(study: Study) -> int | None:
    """The default number of folds, where it is used and is under the usual.

    In time or file order each fold is one stretch, and more rows make no more stretches.
    """
    recipe = study.recipe
    if recipe.folds is not None or recipe.split != "kfold" or not recipe.trains:
        return None
    if not study.task.has_folds or len(study.rows) < 2 * min(_CASES_NEEDED.values()):
        return None
    cases = _effective_cases(study)
    return next((folds for folds, needed in _CASES_NEEDED.items() if cases >= needed), None)


def curve_share(study: Study) -> float:
    """The share of a fold's test rows that is enough to score a learning curve."""
    folds = fewer_folds(study)
    return min(1.0, _CURVE_CASES * folds / _effective_cases(study)) if folds else 1.0


def _effective_cases(study: Study) -> float:
    """Kish's effective number of rows or subjects: in the rarest class, or in the squared error."""
    assert study.actual is not None
    actual, design = study.actual[study.rows], study.design.take(study.rows)
    weight = design.weights(len(actual))

    def effective(share: np.ndarray) -> float:
        totals = weight * share
        if design.subjects is not None:
            totals = np.bincount(design.subjects, totals)
        if not (largest := totals.max()) > 0:
            return 0.0
        return float((totals / largest).sum() ** 2 / np.square(totals / largest).sum())

    if study.task is Task.REGRESSION:
        scaled = actual / (np.abs(actual).max() or 1)  # the square of a huge number would overflow
        return effective((scaled - np.average(scaled, weights=weight)) ** 2)
    if actual.ndim > 1:
        return min(effective(side) for label in actual.T for side in (label, ~label))
    sizes = np.bincount(actual)
    if (rarest := sizes[sizes > 0].min()) < min(_CASES_NEEDED.values()):
        return float(rarest)  # which saves a pass for each of many classes
    return min(effective(actual == label) for label in np.flatnonzero(sizes))
