"""From scores to decisions about one class, by the user's threshold or by a rule."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.recipe import Judging
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics import METRICS, Cells
from foldwise_core.scoring.ranking import Contest, Side, contest, distinct, side
from foldwise_core.scoring.resampling import dealt, places, units
from foldwise_core.scoring.scorecard import Scorecard, with_both_scores
from foldwise_core.scoring.sufficient_stats import actual_of, predicted_of, ratio

PICKED_RULES = ("cost", "recall", "fbeta")  # these look at the outcomes
_PARTS = 5  # rows that have no folds are dealt into this many


def contest_for(p: Predictions, judging: Judging) -> Contest | None:
    """The class looked for against the rest; None where no threshold can apply."""
    if p.task != "classification" or judging.positive not in p.classes:
        return None
    return contest(with_both_scores(p), p.classes.index(judging.positive))


def cells_at(sides: tuple[Side, Side], thresholds: np.ndarray | float, passes: float = 1) -> Cells:
    positive, negative = sides
    tp, fp = positive.reaching(thresholds), negative.reaching(thresholds)
    counts = (tp, fp, positive.total - tp, negative.total - fp)
    return Cells(*(count / passes for count in counts))


def cost(cells: Cells, judging: Judging) -> np.ndarray:
    return cells.fn * judging.miss_cost + cells.fp * judging.alarm_cost


def _candidates(positive: Side) -> np.ndarray:
    """From flagging nothing downwards. Only at a positive's score can lowering it pay."""
    return np.append(distinct(positive.scores), np.inf)[::-1]


def _pick(candidates: np.ndarray, cells: Cells, judging: Judging) -> float:
    """The highest of the thresholds that serve the rule best."""
    if judging.rule == "cost":
        merit = -cost(cells, judging)
    elif judging.rule == "recall":
        merit = cells.tp >= min(judging.level, 1) * (cells.tp + cells.fn) - 1e-9
    else:
        share = METRICS["fbeta"].class_share
        assert share is not None
        merit = np.nan_to_num(ratio(*share(cells, judging.beta)))
    return float(candidates[np.argmax(merit)])


def chosen_threshold(p: Predictions, judging: Judging) -> float | None:
    """The threshold for new rows, from all of these. None leaves predictions as they were made."""
    c = None if judging.rule == "default" else contest_for(p, judging)
    if c is None:
        return None
    if judging.rule == "fixed":
        return judging.level
    if judging.rule == "top":
        everyone = side(c.score, c.weight)
        at = distinct(everyone.scores)
        enough = at[everyone.reaching(at) >= judging.level * Scorecard(p).passes - 1e-9]
        return np.inf if judging.level <= 0 else float(enough[-1] if len(enough) else at[0])
    sides = c.sides()
    candidates = _candidates(sides[0])
    return _pick(candidates, cells_at(sides, candidates), judging)


def _cross_fitted(p: Predictions, c: Contest, judging: Judging) -> np.ndarray:
    """For each row, the threshold that the rule picks on the other folds of its repeat."""
    thresholds = np.empty(len(p))
    for repeat in np.unique(p.repeat):
        rows = np.flatnonzero(p.repeat == repeat)
        fold = places(p.fold[rows])
        if p.design == "loo" or fold.max() == 0:
            fold = dealt(places(units(p)[rows]), _PARTS)
        sides = c.take(rows).sides()
        candidates = _candidates(sides[0])
        everywhere = np.array(cells_at(sides, candidates))
        for held in range(fold.max() + 1):
            here = rows[fold == held]
            elsewhere = everywhere - np.array(cells_at(c.take(here).sides(), candidates))
            thresholds[here] = _pick(candidates, Cells(*elsewhere), judging)
    return thresholds


def decided(p: Predictions, judging: Judging) -> Predictions:
    """The predictions under the judging's rule. No row's outcome helps to pick its threshold."""
    c = contest_for(p, judging) if judging.rule in PICKED_RULES else None
    threshold = chosen_threshold(p, judging) if c is None else _cross_fitted(p, c, judging)
    return with_threshold(p, judging.positive, threshold)


def with_threshold(
    p: Predictions, positive: str | None, threshold: np.ndarray | float | None
) -> Predictions:
    """Rows that reach the threshold get the class; the others get the best of the other classes."""
    if threshold is None or p.scores is None or positive not in p.classes:
        return p
    p, place = with_both_scores(p), p.classes.index(positive)
    assert p.scores is not None
    flagged = p.scores[:, place] >= threshold
    others = np.flatnonzero(~np.isnan(p.scores[0]) & (np.arange(len(p.classes)) != place))
    if len(others):
        runner_up = others[p.scores[:, others].argmax(axis=1)] if len(others) > 1 else others[0]
        return replace(p, predicted=np.where(flagged, place, runner_up))
    # With a score for only one of several classes, nothing tells the others apart.
    score = p.scores[:, place]
    return replace(
        p,
        classes=(f"not {positive}", positive),
        actual=None if p.actual is None else (actual_of(p) == place).astype(np.int32),
        predicted=flagged.astype(np.int32),
        scores=np.column_stack([float(p.probabilities) - score, score]),
    )


class Sweep:
    """The confusion matrix at any threshold, by binary search in rows that are sorted once."""

    def __init__(self, card: Scorecard, positive: str) -> None:
        p = with_threshold(card.predictions, positive, np.inf)
        assert p.scores is not None and p.predicted is not None
        self.classes, self.place = p.classes, p.classes.index(positive)
        score = p.scores[:, self.place]
        order = np.argsort(score)
        self._scores, self._passes = score[order], card.passes
        # Sorted by the cell that a row falls in when it is not flagged, then by its score.
        cell = (actual_of(p).astype(np.int64) * len(p.classes) + p.predicted)[order]
        weight = None if p.weight is None else p.weight[order]
        self._rows = side(cell * len(p) + np.arange(len(p)), weight)
        self._starts = np.arange(len(p.classes) ** 2) * len(p)

    def matrix(self, threshold: float) -> np.ndarray:
        cuts = (0, self._scores.searchsorted(threshold), len(self._scores))
        start, cut, end = (
            self._rows.reaching(self._starts + at).reshape(len(self.classes), -1) for at in cuts
        )
        counts = start - cut
        counts[:, self.place] = (cut - end).sum(axis=1)
        return counts / self._passes


def confusion_matrix(card: Scorecard) -> np.ndarray:
    """Actual classes down, predicted across; with repeats, the mean counts."""
    p, width = card.predictions, len(card.predictions.classes)
    cells = actual_of(p).astype(np.int64) * width + predicted_of(p)
    return np.bincount(cells, p.weight, width**2).reshape(width, width) / card.passes


def matrix_cells(matrix: np.ndarray, place: int) -> Cells:
    tp, actual, flagged = matrix[place, place], matrix[place].sum(), matrix[:, place].sum()
    return Cells(tp, flagged - tp, actual - tp, matrix.sum() - actual - flagged + tp)
