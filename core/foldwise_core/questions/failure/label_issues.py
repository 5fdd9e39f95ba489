"""Label errors: rows whose class the held-out probabilities confidently contradict.

Honest mistakes gather where a model is unsure. Wrong labels fall anywhere, so they are as common
among the rows that it is surest of as among the rest. Only that pattern, in classes that are
otherwise told apart well, lets a row be called wrong rather than hard.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import SIGNIFICANT
from foldwise_core.scoring.estimates import design_effect, estimate_mean
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.tasks import Task

_FEWEST_ROWS = 50
_FEWEST_LEVELS = 20  # distinct probabilities; a small tree cannot say which rows it is surest of
_LEAST_ACCURACY = 0.86
_LEAST_BALANCED_ACCURACY = 0.8
_LEAST_SURE_SHARE = 0.2  # of the mistakes, in the surer half; wrong labels alone put half there
_MOST_EXCESS = 2  # rows are listed while mistakes are at most this many times the noise rate
HARD_PROBABILITY = 0.8


@dataclass(frozen=True, eq=False)
class LabelIssues:
    """Contradicted rows, the likeliest suggestion first. Classes are indices."""

    row: np.ndarray
    actual: np.ndarray
    suggested: np.ndarray
    score: np.ndarray  # the probability of the suggested class
    wrong: bool  # the labels look wrong; otherwise the rows are only hard
    separable: bool  # the classes are told apart well enough for wrong labels to stand out
    tested: int


def can_judge_labels(p: Predictions) -> bool:
    """It takes a probability for every class that occurs, and one case in each row."""
    if (
        p.scores is None
        or not p.probabilities
        or p.design.counts is not None
        or p.followed is not None
        or len(p) < _FEWEST_ROWS
    ):
        return False
    occurring = np.unique(get_y_true(p))
    return len(occurring) > 1 and not np.isnan(p.scores[0, occurring]).any()


def _mean_over_repeats(p: Predictions) -> tuple[Predictions, np.ndarray]:
    assert p.scores is not None
    scores = np.nan_to_num(p.scores)
    if not np.ptp(p.repeat):
        return p, scores
    first = np.unique(p.row, return_index=True)[1]
    return p.take(first), pd.DataFrame(scores).groupby(p.row).mean().to_numpy()


def find_label_issues(p: Predictions) -> LabelIssues:
    p, scores = _mean_over_repeats(p)
    rows, actual = p.row, get_y_true(p)
    suggested, score = scores.argmax(axis=1), scores.max(axis=1)
    mistaken = suggested != actual
    # Ranked within each predicted class, or the surer half would be the commonest class alone.
    sureness = pd.Series(score).groupby(suggested).rank(pct=True).to_numpy()
    surer = sureness > 0.5
    sizes = np.bincount(actual)
    recall = np.bincount(actual, ~mistaken)[sizes > 0] / sizes[sizes > 0]
    separable = bool(
        1 - mistaken.mean() >= _LEAST_ACCURACY
        and recall.mean() >= _LEAST_BALANCED_ACCURACY
        and len(np.unique(score)) >= _FEWEST_LEVELS
    )
    mistakes, sure_mistakes = int(mistaken.sum()), int(mistaken[surer].sum())
    # With right labels, the surer half's share of the mistakes stays under the error rate itself.
    honest_share = max(mistaken.mean(), 0.04)
    effect = design_effect(surer[mistaken], p.design.take(mistaken))
    sure, unsure = sure_mistakes / effect, (mistakes - sure_mistakes) / effect
    wrong = bool(
        separable
        and sure_mistakes >= max(1, _LEAST_SURE_SHARE * mistakes)
        and betainc(sure, unsure + 1, honest_share) < SIGNIFICANT
    )
    listed = mistaken & (score >= HARD_PROBABILITY)
    if wrong:
        order = np.argsort(-score, kind="stable")
        noise_rate = estimate_mean(mistaken, p.design, surer * 1.0).high[0]
        room = np.cumsum(_MOST_EXCESS * noise_rate - mistaken[order])
        given = scores[np.arange(len(rows)), actual]
        listed = mistaken & (score >= max(score[order[room.argmax()]], 0.5)) & (score >= 2 * given)
    found = np.flatnonzero(listed)
    found = found[np.argsort(-score[found], kind="stable")]
    return LabelIssues(
        row=rows[found],
        actual=actual[found],
        suggested=suggested[found],
        score=score[found],
        wrong=wrong and bool(len(found)),
        separable=separable,
        tested=len(rows),
    )


def label_issues(run: ScoredRun) -> tuple[str, LabelIssues] | None:
    """The model with the lowest log loss and what it contradicts; None where none can judge."""

    def find() -> tuple[str, LabelIssues] | None:
        able = [name for name in run.candidates if can_judge_labels(run.predictions(name))]
        if not able:
            return None
        model = min(able, key=lambda name: run.card(name).value(MetricKey("log_loss")))
        return model, find_label_issues(run.predictions(model))

    if run.running or run.study.task != Task.CLASSIFICATION:
        return None
    return run.cached("label issues", find)
