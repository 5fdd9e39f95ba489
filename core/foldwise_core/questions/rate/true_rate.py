"""A judge's own rate, the checked rows' rate, and the one corrected by the other."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import ndtr

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.people import FEWEST_PEOPLE
from foldwise_core.questions.failure.breakdown import tested_once, with_pending
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import Estimate, estimate_guarded_mean, estimate_mean
from foldwise_core.scoring.groups.group_columns import dating_columns
from foldwise_core.scoring.pending import PENDING
from foldwise_core.scoring.prediction_powered import CorrectedMean, corrected_mean
from foldwise_core.study.design import Design
from foldwise_core.study.rows import rank_values
from foldwise_core.tasks import Task

_UNLIKE = 0.005  # the level of each test that the checked rows are like the rest
_IN_A_BLOCK = 0.9  # of the checked rows, which follow another checked row

# dates: the checked rows are earlier or later. predictions: the judge sees them as different.
Bias = Literal["dates", "predictions"]
Range = tuple[float, float, float]  # a value, and the ends of its interval


@dataclass(frozen=True)
class TrueRate:
    checked: Range
    predicted: Range  # on all the rows
    predicted_on_checked: float
    lean: Range  # the prediction less the outcome
    corrected: CorrectedMean | None  # None where the checked rows are no random sample
    bias: Bias | None
    in_a_block: bool  # the checked rows lie together in the file
    checks: float
    cases: float


def true_rate(run: Analysis, model: str | None) -> TrueRate | None:
    """None unless predictions that were made elsewhere reach beyond the rows with an outcome."""
    if model not in run.candidates or model is None or PENDING not in run.results[model].tables:
        return None
    if not run.results.recipe.given or run.scoring.prevalence is not None:
        return None  # a real share says that the rows with an outcome were picked by it
    return run.cached(("true rate", model), lambda: _measure(run, model))


def _measure(run: Analysis, model: str) -> TrueRate | None:
    tested = tested_once(run, model)
    every = with_pending(run, model, tested)
    said, actual = _said(run, model, every), tested.actual
    if said is None or actual is None or run.study.design.cases(tested.row) < FEWEST_PEOPLE:
        return None
    if run.study.task is Task.CLASSIFICATION:
        actual = actual == tested.classes.index(str(run.scoring.positive))
    design = replace(run.study.design, times=None, folds=None, stretches=None).take(every.row)
    is_checked, own = np.arange(len(every)) < len(tested), design.take(slice(len(tested)))
    dates = (rank_values(run.study.table[name]) for name in dating_columns(run.study))
    bias: Bias | None = None
    if any(_differ(each[every.row], is_checked, design) for each in dates):
        bias = "dates"
    elif _differ(said, is_checked, design):
        bias = "predictions"
    errors = said[is_checked].astype(float) - actual
    reach = 1.0 if actual.dtype == bool else float(np.abs(errors).max())
    in_order = is_checked[np.argsort(every.row)]
    follow = np.sum(in_order[1:] & in_order[:-1]) / max(len(tested) - 1, 1)
    return TrueRate(
        checked=_range(estimate_mean(actual, own)),
        predicted=_range(estimate_mean(said, design)),
        predicted_on_checked=float(estimate_mean(said[is_checked], own).value[0]),
        lean=_range(estimate_guarded_mean(errors, own, (-reach, reach))),
        corrected=None if bias else corrected_mean(actual, said, design),
        bias=bias,
        in_a_block=design.counts is None
        and bool(1 - follow <= (1 - _IN_A_BLOCK) * (1 - is_checked.mean())),
        checks=run.study.design.cases(tested.row),
        cases=run.study.design.cases(every.row),
    )


def _said(run: Analysis, model: str, p: Predictions) -> np.ndarray | None:
    """What the judge gave: a number, whether it chose the class, or else its probability."""
    if p.task is Task.REGRESSION:
        return p.predicted
    positive = p.classes.index(str(run.scoring.positive))
    labelled = any(each.name == model and each.predicted for each in run.results.recipe.given)
    if not labelled and p.scores is not None and p.probabilities:
        chance = p.scores[:, positive]
        return None if np.isnan(chance).any() else chance
    return None if p.predicted is None else p.predicted == positive


def _differ(values: np.ndarray, is_checked: np.ndarray, design: Design) -> bool:
    """Whether the checked rows' mean is further from the rest's than a random pick would put it.

    Rows of one subject may have been picked together, so the Design's effect counts.
    """
    seen = estimate_mean(values.astype(float), design, group=is_checked.astype(np.intp), groups=2)
    spread = np.cov(values, aweights=design.weights(len(values)), bias=True)
    if not np.ptp(values.astype(float)):
        return False
    # Half a case off the gap, as in Yates' correction, since a rare class is a small count.
    slack = (values.dtype == bool) * np.sum(0.5 / seen.cases)
    gap = abs(seen.value[1] - seen.value[0]) - slack
    return bool(2 * ndtr(-gap / np.sqrt(spread * np.sum(1 / seen.size))) < _UNLIKE)


def _range(seen: Estimate) -> Range:
    return float(seen.value[0]), float(seen.low[0]), float(seen.high[0])
