"""From scores to decisions about one class, by the user's threshold or by a rule."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.metrics.catalogue import METRICS, ConfusionCounts
from foldwise_core.scoring.metrics.ranking import (
    BinaryRanking,
    SortedScores,
    one_vs_rest,
    sort_scores,
    unique_sorted,
)
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, get_y_true, safe_divide
from foldwise_core.scoring.scorecard import Scorecard, with_both_scores
from foldwise_core.scoring.thresholds.amounts import Amounts
from foldwise_core.scoring.thresholds.cross_fitting import RankedRows, held_out_parts
from foldwise_core.scoring.thresholds.profit import ProfitModel
from foldwise_core.tasks import Task

TEST_RULES = ("youden", "recall", "specificity")  # those of a diagnostic test
PICKED_RULES = ("cost", "fbeta", *TEST_RULES)  # these look at the outcomes
LIMITED_RULES = ("top", "profit")  # these may flag a set number of rows, and so split a tie


def positive_ranking(p: Predictions, scoring: ScoringOptions) -> BinaryRanking | None:
    """The class looked for against the rest; None where no threshold can apply."""
    if p.task != Task.CLASSIFICATION or scoring.positive not in p.classes:
        return None
    return one_vs_rest(with_both_scores(p), p.classes.index(scoring.positive))


def counts_at(
    sides: tuple[SortedScores, SortedScores], thresholds: np.ndarray | float, passes: float = 1
) -> ConfusionCounts:
    positive, negative = sides
    tp, fp = positive.reaching(thresholds), negative.reaching(thresholds)
    counts = (tp, fp, positive.total - tp, negative.total - fp)
    return ConfusionCounts(*(count / passes for count in counts))


def total_cost(cells: ConfusionCounts, scoring: ScoringOptions) -> np.ndarray:
    return cells.fn * scoring.miss_cost + cells.fp * scoring.alarm_cost


def _candidates(positive: SortedScores) -> np.ndarray:
    """From flagging nothing downwards. Only at a positive's score can lowering it pay."""
    return np.append(unique_sorted(positive.scores), np.inf)[::-1]


def rule_merit(cells: ConfusionCounts, scoring: ScoringOptions) -> np.ndarray:
    """How well the counts at each threshold serve the rule."""
    cases, others = cells.tp + cells.fn, cells.tn + cells.fp
    if scoring.rule == "cost":
        return -total_cost(cells, scoring)
    if scoring.rule == "recall":
        return cells.tp >= min(scoring.level, 1) * cases - 1e-9
    if scoring.rule == "specificity":
        return np.where(cells.tn >= min(scoring.level, 1) * others - 1e-9, cells.tp, -1)
    if scoring.rule == "youden":  # rounded, so that a tie stays one
        return np.nan_to_num(safe_divide(cells.tp, cases) - safe_divide(cells.fp, others)).round(12)
    share = METRICS["fbeta"].class_share
    assert share is not None
    return np.nan_to_num(safe_divide(*share(cells, scoring.beta)))


def _pick(candidates: np.ndarray, cells: ConfusionCounts, scoring: ScoringOptions) -> float:
    """The highest of the thresholds that serve the rule best."""
    return float(candidates[np.argmax(rule_merit(cells, scoring))])


def choose_threshold(p: Predictions, scoring: ScoringOptions) -> float | None:
    """The threshold for new rows, from all of these. None leaves predictions as they were made."""
    c = None if scoring.rule == "default" else positive_ranking(p, scoring)
    if c is None:
        return None
    if scoring.rule == "fixed":
        return scoring.level
    if scoring.rule == "profit" and (profits := ProfitModel.of(p, scoring)):
        return profits.lowest_score(Amounts.of(scoring))
    if scoring.rule in ("top", "top_threshold"):
        everyone = sort_scores(c.score, c.weight)
        at = unique_sorted(everyone.scores)
        enough = at[everyone.reaching(at) >= scoring.level * Scorecard(p).passes - 1e-9]
        return np.inf if scoring.level <= 0 else float(enough[-1] if len(enough) else at[0])
    sides = c.sides()
    candidates = _candidates(sides[0])
    return _pick(candidates, counts_at(sides, candidates), scoring)


def _cross_fitted(p: Predictions, c: BinaryRanking, scoring: ScoringOptions) -> np.ndarray:
    """For each row, the threshold that the rule picks on the other folds of its repeat."""
    thresholds, parts = np.empty(len(p)), held_out_parts(p)
    for repeat in np.unique(p.repeat):
        rows = np.flatnonzero(p.repeat == repeat)
        fold = parts[rows]
        sides = c.take(rows).sides()
        candidates = _candidates(sides[0])
        everywhere = np.array(counts_at(sides, candidates))
        for held in range(fold.max() + 1):
            here = rows[fold == held]
            elsewhere = everywhere - np.array(counts_at(c.take(here).sides(), candidates))
            thresholds[here] = _pick(candidates, ConfusionCounts(*elsewhere), scoring)
    return thresholds


def _within_limit(p: Predictions, c: BinaryRanking, scoring: ScoringOptions) -> np.ndarray:
    """Whether each row is among the top rows, or among those that the most profit acts on."""
    if scoring.rule == "profit" and (profits := ProfitModel.of(p, scoring)):
        return profits.ranked.whole_rows(profits.acted_on(Amounts.of(scoring)))
    ranked = RankedRows(p, c.score, c.truth)
    return ranked.whole_rows(ranked.within_limit(np.True_, scoring.level))


def apply_rule(p: Predictions, scoring: ScoringOptions) -> Predictions:
    """The predictions under the threshold rule. No row's outcome helps to pick its threshold."""
    c = positive_ranking(p, scoring) if scoring.rule in (*PICKED_RULES, *LIMITED_RULES) else None
    if c is not None and scoring.rule in LIMITED_RULES:
        return apply_flags(p, str(scoring.positive), _within_limit(p, c, scoring))
    threshold = choose_threshold(p, scoring) if c is None else _cross_fitted(p, c, scoring)
    return apply_threshold(p, scoring.positive, threshold)


def apply_threshold(
    p: Predictions, positive: str | None, threshold: np.ndarray | float | None
) -> Predictions:
    """Flag the rows that reach the threshold."""
    p = with_both_scores(p) if threshold is not None else p
    if threshold is None or p.scores is None or positive not in p.classes:
        return p
    return apply_flags(p, positive, p.scores[:, p.classes.index(positive)] >= threshold)


def apply_flags(p: Predictions, positive: str, flagged: np.ndarray) -> Predictions:
    """Flagged rows get the class or label; the others get the best of the other classes."""
    p, index = with_both_scores(p), p.classes.index(positive)
    assert p.scores is not None
    if p.task == Task.MULTILABEL:
        own = np.arange(len(p.classes)) == index
        return replace(p, predicted=np.where(own, flagged[:, None], get_y_pred(p)))
    others = np.flatnonzero(~np.isnan(p.scores[0]) & (np.arange(len(p.classes)) != index))
    if len(others):
        runner_up = others[p.scores[:, others].argmax(axis=1)] if len(others) > 1 else others[0]
        return replace(p, predicted=np.where(flagged, index, runner_up))
    # With a score for only one of several classes, nothing tells the others apart.
    score = p.scores[:, index]
    return replace(
        p,
        classes=(f"not {positive}", positive),
        actual=None if p.actual is None else (get_y_true(p) == index).astype(np.int32),
        predicted=flagged.astype(np.int32),
        scores=np.column_stack([float(p.probabilities) - score, score]),
    )


class ThresholdSweep:
    """The confusion matrix at any threshold, by binary search in rows that are sorted once."""

    def __init__(self, card: Scorecard, positive: str) -> None:
        p = apply_threshold(card.predictions, positive, np.inf)
        assert p.scores is not None and p.predicted is not None
        self.classes, self.place = p.classes, p.classes.index(positive)
        score = p.scores[:, self.place]
        order = np.argsort(score)
        self._scores, self._passes = score[order], card.passes
        # Sorted by the cell that a row falls in when it is not flagged, then by its score.
        cell = (get_y_true(p).astype(np.int64) * len(p.classes) + p.predicted)[order]
        weight = None if p.design.row_weights is None else p.weights[order]
        self._rows = sort_scores(cell * len(p) + np.arange(len(p)), weight)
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
    cells = get_y_true(p).astype(np.int64) * width + get_y_pred(p)
    return np.bincount(cells, p.design.row_weights, width**2).reshape(width, width) / card.passes


def matrix_counts(matrix: np.ndarray, index: int) -> ConfusionCounts:
    tp, actual, flagged = matrix[index, index], matrix[index].sum(), matrix[:, index].sum()
    return ConfusionCounts(tp, flagged - tp, actual - tp, matrix.sum() - actual - flagged + tp)
