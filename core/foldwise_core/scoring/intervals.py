"""The 95% interval of any score."""

from __future__ import annotations

from math import exp, isnan, sqrt

import numpy as np

from foldwise_core.scoring.estimates import (
    Bounds,
    Z,
    design_effect,
    estimate_mean,
    t_quantile,
    wilson_interval,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, row_cells
from foldwise_core.scoring.metrics.positive_class import class_ranking, predictive_values
from foldwise_core.scoring.metrics.ranking import AREAS, BinaryRanking, one_vs_rest
from foldwise_core.scoring.metrics.sufficient_stats import (
    get_y_true,
    is_class,
    is_right,
    safe_divide,
)
from foldwise_core.scoring.scorecard import Scorecard

NO_BOUNDS = (np.nan, np.nan)
_MOST_SKEW = 0.05
_MANY_EVENTS = 50
_FIXED_FOR_A_CONSTANT = {
    *("roc_auc", "gini", "ks", "balanced_accuracy", "kappa", "quadratic_kappa", "mcc"),
    *("recall", "specificity", "f1", "fbeta", "jaccard"),
}


def newcombe_interval(auc: float, positives: float, negatives: float, inflation: float) -> Bounds:
    """Every true AUC that lies within Z of its own standard errors of the one that was seen."""
    half_n, scale = (positives + negatives) / 2, Z**2 * inflation / (positives * negatives)

    def end(outside: float) -> float:
        inside = auc
        for _ in range(36):
            a = (inside + outside) / 2
            variance = a * (1 - a) * (1 + (half_n - 1) * ((1 - a) / (2 - a) + a / (1 + a)))
            inside, outside = (a, outside) if (auc - a) ** 2 <= scale * variance else (inside, a)
        return inside

    return end(0.0), end(1.0)


def placements(c: BinaryRanking) -> np.ndarray:
    """For each row, the share of the other side that it is rightly ordered against."""
    order = np.argsort(c.score)  # looking up sorted scores is several times as quick
    ranked, shares = c.take(order), np.empty(len(order))
    positive, negative = ranked.sides()
    for rows, own, other in (
        (ranked.truth, positive, negative),
        (~ranked.truth, negative, positive),
    ):
        reached = other.reaching(own.scores) + other.reaching(own.scores, strictly=True)
        shares[order[rows]] = reached / (2 * other.total)
    return np.where(c.truth, 1 - shares, shares)


def delong_variance(c: BinaryRanking, shares: np.ndarray) -> float:
    """Of an AUC from its placements, or of a difference of AUCs from the difference of theirs."""
    total = 0.0
    for rows in (c.truth, ~c.truth):
        weight = np.ones(rows.sum()) if c.weight is None else c.weight[rows]
        n = weight.sum()
        if n <= 1:
            return np.nan
        total += weight @ (shares[rows] - weight @ shares[rows] / n) ** 2 / (n - 1) / n
    return total


def corrected_standard_error(values: np.ndarray, passes: float) -> tuple[float, float]:
    """Nadeau and Bengio's standard error and its degrees of freedom. Repeats add to neither."""
    known = values[~np.isnan(values)]
    k = len(known) / passes
    if k < 2 - 1e-9:
        return np.nan, np.nan
    centred = known - known.sum() / len(known)
    return sqrt((1 / k + 1 / (k - 1)) * (centred @ centred) / (len(known) - 1)), k - 1


def confidence_interval(card: Scorecard, score: MetricKey) -> Bounds:
    """The span of every interval that applies, within the metric's range and around its value."""
    card = card.source_of(score)
    value, metric = card.value(score), METRICS[score.metric]
    if isnan(value):
        return NO_BOUNDS
    spans = [_row_level(card, score, value), _over_folds(card, score, value)]
    if _needs_resampling(card, score):
        spans.append(_bootstrap(card, score, value))
    ends = [end for span in spans for end in span if not isnan(end)]
    if not ends:
        return NO_BOUNDS
    lowest, highest = metric.bounds
    return min(value, max(min(ends), lowest)), max(value, min(max(ends), highest))


def interval_over_rows(card: Scorecard, score: MetricKey) -> Bounds:
    """For the luck of the tested rows, subjects or stretches alone."""
    card, value = card.source_of(score), card.value(score)
    return (_bootstrap if _needs_resampling(card, score) else _row_level)(card, score, value)


def _needs_resampling(card: Scorecard, score: MetricKey) -> bool:
    """Whether the score's own interval would take rows that go together for separate cases."""
    kind = "bootstrap" if score.average else METRICS[score.metric].interval
    return not card.predictions.design.independent and kind not in ("wilson", "npv", "resamples")


def _rate(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    """A share of some rows, with the interval that the same share has in any group or list."""
    p, share = card.predictions, METRICS[score.metric].class_share
    if share is None and score.metric != "npv":
        hit, among, cases = is_right(p), np.ones(len(p), dtype=bool), card.cases
    else:
        label = str(score.label or card.scoring.positive)
        share = share or (lambda c, _: (c.tn, c.tn + c.fn))
        hit, among = share(row_cells(p, p.classes.index(label)), card.beta)
        cases = float(share(card.cells(label), card.beta)[1])
    effect = design_effect(hit, p.design, p.weights * among / card.passes)
    return wilson_interval(value, cases / effect / _inflation(card))


def _over_folds(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    if card.predictions.scheme != "folds":
        return NO_BOUNDS
    values = card.by_fold(score)
    logs = METRICS[score.metric].log_scale and bool((values > 0).all())
    if METRICS[score.metric].interval == "ratio" and not logs:  # some fold has an empty cell
        return NO_BOUNDS
    error, freedom = corrected_standard_error(np.log(values) if logs else values, card.passes)
    if isnan(error):
        return NO_BOUNDS
    half = t_quantile(freedom) * error
    if logs:
        return value * exp(-half), value * exp(min(half, 50))
    return value - half, value + half


def _row_level(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    metric = METRICS[score.metric]
    kind = "bootstrap" if score.average else metric.interval
    if kind in ("wilson", "npv"):
        return _rate(card, score, value)
    if kind == "ratio":
        return _likelihood_ratio(card, score)
    design = card.predictions.design
    if (design.sampling is not None or design.durations is not None) and kind != "resamples":
        low, high = _bootstrap(card, score, value)  # the formulas below take weights for cases
        ends = (
            low - _unseen_false_alarm(card, score),
            high,
            *_of_effective_rows(card, score, value),
        )
        return min(ends), max(ends)
    if kind == "f1":
        c = card.cells(str(score.label))
        low, high = wilson_interval(value / (2 - value), float(c.tp + c.fp + c.fn) / 2)
        return 2 * low / (1 + low), 2 * high / (1 + high)
    if kind == "population":
        return _in_population(card, score)
    if kind == "oe":
        return _observed_over_expected(card, score, value)
    if score.metric == "gini":
        low, high = _auc(card, MetricKey("roc_auc", label=card.scoring.positive), (value + 1) / 2)
        return 2 * low - 1, 2 * high - 1
    if kind == "auc":
        return _auc(card, score, value)
    if kind == "resamples":
        return float(np.nanmin(card.agreements)), float(np.nanmax(card.agreements))
    return _bootstrap(card, score, value)


def _of_effective_rows(card: Scorecard, score: MetricKey, value: float) -> tuple[float, ...]:
    """Newcombe's or Wilson's ends on Kish's sizes, as few or heavy rows narrow a bootstrap."""
    p, label = card.predictions, score.label or card.scoring.positive
    if score.average or score.metric not in ("roc_auc", "oe_ratio", "c_index") or not value:
        return ()
    truth = is_class(get_y_true(p), p.classes.index(str(label)))
    few = np.count_nonzero(truth) / card.passes < _MANY_EVENTS and not p.class_weights
    if score.metric != "roc_auc" and not few:
        return ()
    design = p.design.at_horizon()
    weight = design.weights(len(p)) / card.passes
    if score.metric == "oe_ratio":
        seen = estimate_mean(truth, design, weight)
        return tuple(value * float(end[0] / seen.value[0]) for end in (seen.low, seen.high))
    squares = weight * (1 if design.sampling is None else design.sampling)
    sizes = [safe_divide(weight[s].sum() ** 2, squares[s].sum()) for s in (truth, ~truth)]
    if np.isnan(sizes).any():
        return ()
    return newcombe_interval(value, float(sizes[0]), float(sizes[1]), _inflation(card))


def _unseen_false_alarm(card: Scorecard, score: MetricKey) -> float:
    """What a precision-recall area would lose to one more heavy row at the top of the ranking.

    A thin sample of the other rows seldom holds one there, and then no resample does.
    """
    p = card.predictions
    if score.metric not in AREAS[1:] or score.label is None or p.design.sampling is None:
        return 0.0
    c = one_vs_rest(p, p.classes.index(score.label))
    assert c is not None
    heavy = p.design.sampling[~c.truth].max(initial=0) * len(card.folds)
    worse = BinaryRanking(np.r_[c.truth, False], np.r_[c.score, np.inf], np.r_[p.weights, heavy])
    return float((c.areas() - worse.areas())[AREAS.index(score.metric)])


def _inflation(card: Scorecard) -> int:
    return 2 if card.predictions.scheme == "loo" else 1


def _in_population(card: Scorecard, score: MetricKey) -> Bounds:
    """From Jeffreys' posteriors of recall and specificity. A bootstrap would be sure of a
    specificity of 1, and for a rare class everything hangs on that.
    """
    tp, fp, fn, tn = np.array(card.cells(str(card.scoring.positive))) / _inflation(card) + 0.5
    random = np.random.default_rng(0)
    recall, specificity = random.beta(tp, fn, 4_000), random.beta(tn, fp, 4_000)
    precision, npv = predictive_values(recall, specificity, card.scoring.prevalence or np.nan)
    draws = precision if score.metric == "precision_in_population" else npv
    low, high = np.nanquantile(draws, [0.025, 0.975])
    return float(low), float(high)


def _likelihood_ratio(card: Scorecard, score: MetricKey) -> Bounds:
    """The log interval (Simel, 1991), from effective sizes. An empty cell gets half a case."""
    p = card.predictions
    c = row_cells(p, p.classes.index(str(card.scoring.positive)))
    result = c.tp | c.fp if score.metric == "lr_positive" else c.fn | c.tn
    sides = (c.tp | c.fn).astype(np.intp)
    seen = estimate_mean(result, p.design, p.weights / card.passes, sides, 2)
    extra = 0.5 * np.isin(seen.value, (0, 1))
    size = seen.size / _inflation(card)
    hits, size = seen.value * size + extra, size + 2 * extra
    ratio, half = hits[1] / size[1] * size[0] / hits[0], Z * sqrt((1 / hits - 1 / size).sum())
    return ratio * exp(-half), ratio * exp(half)


def _observed_over_expected(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    """With few events a bootstrap is too narrow, so Wilson's interval of their share is used."""
    c = class_ranking(card.predictions, card.scoring)
    share, expected = (float(np.average(x, weights=c.weight)) for x in (c.truth, c.score))
    if card.cases * min(share, 1 - share) >= _MANY_EVENTS:
        return _bootstrap(card, score, value)
    low, high = wilson_interval(share, card.cases)
    return low / expected, high / expected


def _auc(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    p = card.predictions
    index = p.classes.index(str(score.label))
    positives = float(card.totals["actual"][0, index])
    negatives = card.cases - positives
    if p.scheme != "single":
        return newcombe_interval(value, positives, negatives, 2)
    # The other class of two has the mirror image of the score, hence the test at both ends.
    if min(positives, negatives) < 30 or not 0.05 <= value <= 0.95 or len(card.folds) > 1:
        return newcombe_interval(value, positives, negatives, 1)
    c = one_vs_rest(p, index)
    assert c is not None
    half = Z * sqrt(delong_variance(c, placements(c)))
    return value - half, value + half


def resampled_error(card: Scorecard, draws: np.ndarray) -> float:
    """The standard error of a score, or a difference of scores, from its value in each resample."""
    draws, widening = card.bootstrap.telling(draws)
    if min(card.bootstrap.blocks, len(draws)) < 2:
        return np.nan
    return float(draws.std(ddof=1)) * widening * sqrt(_inflation(card))


def cannot_vary(card: Scorecard, score: MetricKey) -> bool:
    """Whether the score is fixed whatever the rows, as for a model that tells none apart."""
    p = card.predictions
    if score.metric not in _FIXED_FOR_A_CONSTANT or score.average not in ("", "macro"):
        return False
    constant = card.baseline if p.scores is None else card.ties_all_rows
    if not constant or METRICS[score.metric].needs == "scores":
        return constant
    one_answer = p.predicted is not None and bool((p.predicted == p.predicted[0]).all())
    return one_answer and (score.metric not in ("f1", "fbeta", "jaccard") or not card.value(score))


def _bootstrap(card: Scorecard, score: MetricKey, value: float) -> Bounds:
    metric, design = METRICS[score.metric], card.predictions.design
    draws, widening = card.bootstrap.telling(card.resampled(score))
    draws = np.sort(draws)
    if card.bootstrap.blocks < 2 or len(draws) < 40:
        return NO_BOUNDS
    tail = round(0.025 * (len(draws) + 1)) - 1
    centre = draws[len(draws) // 2] if metric.interval == "centred" else value
    widening *= sqrt(_inflation(card))
    low, high = (value + widening * float(draws[at] - centre) for at in (tail, -1 - tail))
    if metric.log_scale and not design.independent and min(draws[0], value) > 0:
        # Few units seldom hold their share of the largest errors, and then understate their spread.
        half = min(Z * widening * float(np.log(draws).std()), 50)
        low, high = value * exp(-half), value * exp(half + min(half / 4, _MOST_SKEW))
    lowest, highest = metric.bounds
    if np.isfinite(highest - lowest) and min(value - lowest, highest - value) < 1e-9:
        # Every resample of a faultless or hopeless result is so too, yet a few rows prove little.
        p = card.predictions
        drawn = design.drawn(p.weights) / card.passes
        n = drawn.sum() if design.subjects is None else len(np.unique(design.subjects))
        if score.label is not None:
            n = min(n, drawn @ is_class(get_y_true(p), p.classes.index(score.label)))
        room = (highest - lowest) * (1 - wilson_interval(1.0, float(n))[0])
        return value - room, value + room
    return low, high
