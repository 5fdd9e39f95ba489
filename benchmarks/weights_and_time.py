"""Coverage of intervals under sampling weights and censoring, and the cost of time to an event.

python benchmarks/weights_and_time.py [coverage] [speed]
"""

from __future__ import annotations

import sys
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from foldwise_core.api import batch
from foldwise_core.questions.trust.calibration import assess_calibration
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.positive_class import class_ranking
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import CENSORED, COMPETING, EVENT, Design
from foldwise_core.tasks import Task

TRIALS, ROWS, POPULATION = 400, 500, 300_000
SCORING = ScoringOptions(positive="yes")
SCORES = [MetricKey(key, label="yes") for key in ("roc_auc", "recall", "precision")]
SCORES += [MetricKey(key) for key in ("accuracy", "brier", "oe_ratio", "c_index")]
Draw = Callable[[np.random.Generator, int], Scorecard]


def card(truth: np.ndarray, risk: np.ndarray, design: Design) -> Scorecard:
    zeros, flagged = np.zeros(len(risk), dtype=np.int32), (risk >= 0.35).astype(np.int32)
    rows, scores = np.arange(len(risk)), np.column_stack([1 - risk, risk])
    p = Predictions(
        *(Task.CLASSIFICATION, ("no", "yes"), rows, zeros, zeros, truth.astype(np.int32), flagged),
        scores=scores,
        design=design,
        scheme="single",
    )
    return Scorecard(p, SCORING)


def survey(random: np.random.Generator, rows: int, size: int, by_outcome: bool) -> Scorecard:
    """Subjects of `size` rows, drawn with chances that differ up to tenfold."""
    units = 6 * rows // size
    subject = np.repeat(np.arange(units), size)
    shared, hidden, luck = random.normal(size=(3, units))[:, subject]
    risk = expit(-1.2 + 0.8 * shared + 0.8 * random.normal(size=len(subject)))
    own = random.normal(size=len(subject))
    truth = pd.Series(0.6 * hidden + 0.8 * own).rank(pct=True).to_numpy() < risk
    chance = np.where(truth, 1, 0.1) if by_outcome else 0.1 + 0.9 * expit(2 * (shared + luck))
    drawn = np.flatnonzero(random.random(units)[subject] < chance)[:rows]
    design = Design(subjects=subject[drawn] if size > 1 else None)
    return card(truth[drawn], risk[drawn], design.with_sampling(1 / chance[drawn]))


def cohort(
    random: np.random.Generator, rows: int, loss: float, rival: float = 0, rate: float = 0.4
) -> Scorecard:
    """Constant hazards of the event, of a competing outcome and of being lost."""
    hazard = rate * np.exp(0.8 * random.normal(size=rows))
    risk = hazard / (hazard + rival) * -np.expm1(-hazard - rival)
    times = random.exponential(size=(3, rows)) / np.maximum(
        [hazard, 0 * risk + rival, 0 * risk + loss], 1e-9
    )
    endings = np.array([EVENT, COMPETING, CENSORED])[times.argmin(axis=0)]
    design = Design(durations=times.min(axis=0), endings=endings)
    return card(design.had_event(), risk, design)


SETTINGS: dict[str, Draw] = {
    "Unequal weights": partial(survey, size=1, by_outcome=False),
    "Weights by outcome": partial(survey, size=1, by_outcome=True),
    "Weights, 100 subjects": partial(survey, size=5, by_outcome=False),
    "20% left early": partial(cohort, loss=0.3),
    "55% left early": partial(cohort, loss=1.2),
    "Under 20 events": partial(cohort, loss=0.6, rate=0.03),
    "Competing outcome": partial(cohort, loss=0.6, rival=0.6),
}


def coverage() -> None:
    table = {}
    for name, draw in SETTINGS.items():
        random, held = np.random.default_rng(0), []
        population = draw(random, POPULATION)
        truths = {s: population.value(s) for s in SCORES if not population.lacks(s)}
        for _ in range(TRIALS):
            sample = draw(random, ROWS)
            ends = {score: confidence_interval(sample, score) for score in truths}
            p = sample.predictions
            report = assess_calibration(class_ranking(p, SCORING), p.design)
            held.append(
                {s.metric: lo <= truths[s] <= hi for s, (lo, hi) in ends.items() if lo <= hi}
                | {"called off": report is not None and report.state == "off"}
            )
        table[name] = 100 * pd.DataFrame(held).astype(float).mean()
    print(pd.DataFrame(table).T.round(1).to_string())


def speed(rows: int = 100_000) -> None:
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 12)).round(3)).add_prefix("x")
    hazard = 0.03 * np.exp(0.6 * frame.x0 + 0.4 * frame.x1 * frame.x2 - 0.3 * frame.x3.abs())
    event, lost = random.exponential(1 / hazard), random.uniform(0, 60, rows)
    frame = frame.assign(months=np.minimum(event, lost).round(2), left=(event <= lost) * 1)
    options = {"target": "left", "folds": 5, "no_learning_curve": True, "workers": 1}
    batch.evaluate(frame[:300], options)  # loads the libraries
    for name, more in (
        ("Two classes", {"ignore": "months"}),
        ("Time to an event", {"follow_up": "months", "horizon": 24}),
    ):
        start = time.process_time()
        run = batch.evaluate(frame, options | more).analysis
        run.verdict, run.scores  # noqa: B018
        print(f"{name}: {time.process_time() - start:.1f} s of CPU time,", run.headline(run.model))


if __name__ == "__main__":
    for part in (coverage, speed):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
