"""Whether a sign's cautious reading gives a clearly worse score, by a few quick fits."""

from __future__ import annotations

from dataclasses import replace
from math import isnan

import numpy as np

from foldwise_core.design.signs import Sign
from foldwise_core.errors import UserError
from foldwise_core.execution.plan import plan_retest
from foldwise_core.recipe import ModelChoice
from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.scoring.intervals import resampled_error
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.build import make_study
from foldwise_core.study.near_copies import with_near_copies_together
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

_MOST_ROWS = 6_000
_MOST_CELLS = 400_000
_PIECES = 8
_FOLDS = 5
# Falls are measured in skill, which is 0 for guessing and 1 for no mistakes.
_LARGE_FALL = 0.1
_SMALL_FALL = 0.02  # counts only where it adds a quarter to what the model gets wrong
_LEAK_SHARE = 1 / 3  # of the lead over guessing
_SORTED_SHARE = 1 / 2
_ONE_SIDED_Z = 1.645


def probe(sign: Sign, usual: Study) -> bool:
    """A forest shows what can be memorised. For a leak, a line may do better without it."""
    try:
        if sign.rows is not None and len(sign.rows) < len(usual.rows):
            # Finding every near copy of a large table is slow, so they must first matter in a part.
            part = replace(usual, rows=usual.rows[np.isin(usual.rows, sign.rows)])
            if not _compare(
                sign,
                part,
                with_near_copies_together(replace(part, recipe=sign.fix.applied_to(part.recipe))),
            ):
                return False
        return _compare(sign, usual, make_study(usual.data, sign.fix.applied_to(usual.recipe)))
    except UserError:  # too few rows or subjects for the folds
        return False


def _compare(sign: Sign, usual: Study, cautious: Study) -> bool:
    rows = _some_rows(sign, cautious)
    made_up = usual.rows[~np.isin(usual.rows, cautious.rows)]
    others = made_up[:: max(len(cautious.rows) // len(rows), 1)]
    # Time-ordered folds learn from half of the rows on average, and so must their rival.
    folds = 2 if sign.code == "time_order" else _FOLDS
    studies = (usual, np.union1d(rows, others), folds), (cautious, rows, _FOLDS)
    keys = ["forest"]
    if sign.code == "possible_leak":
        keys.append("ridge" if usual.task is Task.REGRESSION else "logistic")
    tested = [[p for key in keys if (p := _test(*each, key))] for each in studies]
    if not all(tested):
        return False
    best = (max(each, key=lambda p: np.nan_to_num(_skill(p)[0], nan=-np.inf)) for each in tested)
    return falls(sign, *best)


def _some_rows(sign: Sign, study: Study) -> np.ndarray:
    """Of a large table: whole subjects, or runs of neighbours where the order is in question."""
    rows, subjects = study.rows, study.design.subjects
    most = int(np.clip(_MOST_CELLS // max(len(study.inputs), 1), 1_000, _MOST_ROWS))
    if len(rows) <= most:
        return rows
    share = most / len(rows)
    if subjects is None and sign.code in ("time_order", "row_order"):
        times = rows if study.design.times is None else study.design.times[rows]
        in_order = rows[np.argsort(times, kind="stable")]
        return np.sort(in_order[np.arange(len(rows)) * _PIECES / len(rows) % 1 < share])
    unit = rows if subjects is None else subjects[rows]
    places = np.random.default_rng(0).permutation(len(np.unique(unit)))
    return rows[places[np.unique(unit, return_inverse=True)[1]] < max(share * len(places), 10)]


def _test(study: Study, rows: np.ndarray, folds: int, key: str) -> Predictions | None:
    # Here, so that a table with no sign loads no model.
    from foldwise_core.training.job_runner import JobRunner
    from foldwise_core.training.jobs import make_context

    model = ModelChoice(key, key, {"trees": 25} if key == "forest" else {})
    split = "kfold" if study.recipe.split in ("loo", "holdout") else study.recipe.split
    plain = {"recalibrate": False, "class_weights": False, "text_model": None, "seed": 0}
    recipe = replace(study.recipe, models=(model,), split=split, folds=folds, repeats=1, **plain)  # type: ignore[arg-type]
    plan = plan_retest(replace(study, rows=rows, recipe=recipe), [key])
    runner = JobRunner(make_context(plan.study, plan.splits, plan.scheme, "", lambda: False))
    pieces = [runner.run(job).test for job in plan.jobs[: 2 * _FOLDS]]
    return None if None in pieces else concat_predictions(list(filter(None, pieces)))


def falls(sign: Sign, usual: Predictions, cautious: Predictions) -> bool:
    """Whether the cautious reading is worse beyond chance, and by enough to matter."""
    if sign.sorted_by_input:  # within one stretch, that input hardly varies
        cautious = replace(cautious, fold=0 * cautious.fold, scheme="single")
    (before, usual_error), (after, error) = _skill(usual), _skill(cautious)
    fall = before - max(after, 0)
    if isnan(fall) or before <= 0:
        return False
    if sign.code == "possible_leak" and usual.task is Task.CLASSIFICATION:
        lost = 1 - _youden_index(cautious) / _youden_index(usual)
        large = fall >= _LARGE_FALL and max(fall / before, lost) > _LEAK_SHARE
    elif sign.sorted_by_input:
        large = fall > max(_SORTED_SHARE * before, _LARGE_FALL)
    else:
        large = fall >= _LARGE_FALL or fall >= max(_SMALL_FALL, (1 - before) / 4)
    return bool(large and before - after > _ONE_SIDED_Z * np.hypot(usual_error, error))


def _skill(p: Predictions) -> tuple[float, float]:
    """R², or twice the ROC AUC less one, and its standard error. No threshold moves either."""
    card = Scorecard(p)
    score, chance = MetricKey("roc_auc", "macro"), 0.5
    if p.task is Task.REGRESSION:
        score, chance = MetricKey("r2"), 0.0
    if isnan(card.value(score)):
        return np.nan, np.nan
    error = resampled_error(card, card.resampled(score))
    return (card.value(score) - chance) / (1 - chance), error / (1 - chance)


def _youden_index(predictions: Predictions) -> float:
    """The lead over guessing in balanced accuracy, at each class's best threshold.

    Near its ceiling, ROC AUC hides how much one column adds.
    """
    assert predictions.scores is not None and predictions.actual is not None
    leads = []
    for label in np.unique(predictions.actual):
        score, own = predictions.scores[:, label], predictions.actual == label
        inside, outside = np.sort(score[own]), np.sort(score[~own])
        false_alarms = 1 - np.searchsorted(outside, inside) / max(len(outside), 1)
        leads.append((1 - np.searchsorted(inside, inside) / len(inside) - false_alarms).max())
    return float(np.mean(leads))
