"""What recalibrating or training again would have gained, on held-out later rows."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace
from math import exp, nan
from threading import Event

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.execution.engine import Engine
from foldwise_core.questions.promise.claims import direction
from foldwise_core.questions.promise.later_rows import LaterStudy
from foldwise_core.questions.promise.review import Review
from foldwise_core.results import Predictions, concat_predictions
from foldwise_core.scoring.comparison import least_change
from foldwise_core.scoring.estimates import Z
from foldwise_core.scoring.intervals import resampled_error
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.positive_class import calibration_intercept, class_ranking
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.scoring.real_share import odds_times, shift_odds
from foldwise_core.scoring.recalibration import can_recalibrate, cross_recalibrate
from foldwise_core.scoring.scorecard import Scorecard, with_both_scores
from foldwise_core.splitting.splits import Split, make_shuffled_folds
from foldwise_core.splitting.stratify import SplitConstraints
from foldwise_core.study.corrections import corrected_labels, with_corrections
from foldwise_core.study.study import no_rows
from foldwise_core.tasks import Task

RECALIBRATE, ALL_ROWS, LATER_ROWS = "recalibrate", "all_rows", "later_rows"
REMEDIES = {
    RECALIBRATE: "Recalibrate",
    ALL_ROWS: "Train again on all rows",
    LATER_ROWS: "Train again on the later rows",
}
BRIER = MetricKey("brier")
_FOLDS, _FEWEST_ROWS = 3, 60


@dataclass(frozen=True)
class Remedy:
    key: str  # empty for the model as it stands
    score: float
    brier: float  # NaN without probabilities
    gains_score: bool = False  # clearly
    gains_brier: bool = False


def trial_splits(review: Review) -> list[Split]:
    """Of the judged rows, by their place. Where the run was tested on later rows, so are these."""
    p, recipe = review.came, review.run.results.recipe
    rows = np.arange(len(p))
    if len(p) < _FEWEST_ROWS:
        return []
    if recipe.split == "time":
        order = np.argsort(review.later.rows["time"].to_numpy()[review.judged], kind="stable")
        early, late = np.split(order, [len(p) * 2 // 3])
        return [Split(0, 0, np.sort(late), np.sort(early))]
    constraints = SplitConstraints(p.actual if p.classes else None, p.design.subjects)
    splits = make_shuffled_folds(rows, constraints, _FOLDS, recipe.seed)
    return splits if len(splits) > 1 else []


def try_training(
    review: Review, later: LaterStudy, engine: Engine, stop: Event | None
) -> dict[str, Predictions]:
    """The held-out predictions of each way to train again. One that fails is left out."""
    splits, rows, found = trial_splits(review), later.start + review.came.row, {}
    if not (splits and later.study.recipe.trains):
        return {}
    study = with_corrections(later.study, corrected_labels(review.run.study))
    # Rows that left too early to be judged can still be learnt from.
    censored = later.start + review.decided.row[review.answered & ~review.known & ~review.acted]
    pools = [np.r_[rows[s.train], censored[censored % _FOLDS != s.fold]] for s in splits]
    for key, old in ((ALL_ROWS, study.rows), (LATER_ROWS, no_rows())):
        fits = (
            Split(0, 0, rows[s.test], np.r_[old, pool])
            for s, pool in zip(splits, pools, strict=True)
        )
        with suppress(UserError):
            found[key] = concat_predictions(
                [engine.predict(study, review.model, f, stop) for f in fits]
            )
    return found


def weigh_remedies(review: Review) -> list[Remedy]:
    """The model as it stands, then each remedy, all on the same held-out rows."""
    if review.state != "broken" or not (splits := trial_splits(review)):
        return []
    run, held = review.run, np.concatenate([split.test for split in splits])
    fold = np.concatenate([np.full(len(split.test), split.fold) for split in splits])
    own = review.later.predictions.take(np.flatnonzero(review.judged)[held])
    came = review.came.take(held)
    saved = with_both_scores(replace(own, fold=fold, design=came.design))
    options = {"": saved}
    if can_recalibrate(saved) and not review.sampled:
        options[RECALIBRATE] = _recalibrated(review, saved, splits)
    factor = 1 if review.sampled else run.odds_factor(review.model)
    for key, p in review.later.trials.items():
        scores = p.scores
        if scores is not None and factor != 1:  # a new run would not have the old real share
            scores = shift_odds(scores, p.classes.index(review.positive), 1 / factor)
        options[key] = replace(saved, scores=scores, predicted=p.predicted)
    cards = {key: review.card_of(review.decide(p)) for key, p in options.items()}
    briers = saved.task is Task.CLASSIFICATION and not cards[""].lacks(BRIER)

    def gains(card: Scorecard, score: MetricKey) -> bool:
        before = cards[""]
        gain = direction(score) * (card.value(score) - before.value(score))
        error = resampled_error(card, card.resampled(score) - before.resampled(score))
        return gain > Z * error and gain > least_change(score, before.value(score)) / 2

    return [
        Remedy(
            key=key,
            score=card.value(review.score),
            brier=card.value(BRIER) if briers else nan,
            gains_score=gains(card, review.score),
            gains_brier=briers and gains(card, BRIER),
        )
        for key, card in cards.items()
    ]


def best_remedy(remedies: list[Remedy], score: MetricKey) -> Remedy | None:
    """The best clear gain in the headline score, or else the simplest in the probabilities."""
    if better := [each for each in remedies if each.gains_score]:
        return max(better, key=lambda each: direction(score) * each.score)
    return next((each for each in remedies if each.gains_brier), None)


def recalibrated_share(review: Review) -> float:
    """The real share at which a trained model's probabilities add up to the later outcomes."""
    sizes = class_sizes(review.run.study)
    factor = review.run.odds_factor(review.model) * _odds_needed(review, review.came)
    return odds_times(sizes[review.positive] / sum(sizes.values()), factor)


def _odds_needed(review: Review, p: Predictions) -> float:
    return exp(np.nan_to_num(calibration_intercept(class_ranking(p, review.run.scoring))))


def _recalibrated(review: Review, saved: Predictions, splits: list[Split]) -> Predictions:
    """As each job would do it: a trained model's odds are moved, and other predictions mapped."""
    if review.run.results.recipe.given:
        return cross_recalibrate(saved)
    assert saved.scores is not None
    index = saved.classes.index(review.positive)
    factors = (_odds_needed(review, review.came.take(split.train)) for split in splits)
    parts = (shift_odds(saved.scores[saved.fold == at], index, f) for at, f in enumerate(factors))
    return replace(saved, scores=np.concatenate(list(parts)))
