"""How often the intervals of cut-offs, differences, odds ratios and grades hold the truth.

python benchmarks/diagnostics.py [cut_offs] [differences] [odds] [grades] [--trials N]
"""

from __future__ import annotations

import argparse
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import expit, ndtr, ndtri

from foldwise_core.questions.diagnostic.cut_off import CutOff
from foldwise_core.questions.grades.backtest import backtest_grades
from foldwise_core.questions.odds.regression import fit_logistic, likelihood_ratio_test
from foldwise_core.recipe import ScoringOptions
from foldwise_core.results import Predictions
from foldwise_core.scoring.comparison import compare_models
from foldwise_core.scoring.groups.grouping import Grouping
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.optimism import measure_optimism
from foldwise_core.scoring.thresholds.rules import apply_threshold, choose_threshold
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task

GAP = 1.2  # between the classes' normal scores: an AUC of 0.8
REAL_SHARE = 0.05
# Cases, others, and the rows of each. A subject's rows share half of their variance.
SAMPLES = {"30 and 60 rows": (30, 60, 1), "100 and 400": (100, 400, 1), "60 subjects": (20, 40, 4)}
RULES = {"fixed": 0.6, "youden": 0.5, "recall": 0.9, "specificity": 0.9}
Lines = Iterator[tuple[str, dict[str, float]]]
random = np.random.default_rng(0)


def marker(cases: int, others: int, rows: int, gap: float = GAP) -> Predictions:
    subject = np.arange(cases + others).repeat(rows)
    noise = random.normal(size=len(subject)) + random.normal(size=cases + others)[subject]
    actual, index = (subject < cases).astype(np.int32), np.arange(len(subject))
    score = gap * actual + noise / np.sqrt(2)
    return Predictions(
        task=Task.CLASSIFICATION,
        classes=("no", "yes"),
        row=index,
        repeat=index * 0,
        fold=index * 0,
        actual=actual,
        predicted=None,
        scores=np.column_stack([-score, score]),
        probabilities=False,
        design=Design(subjects=subject if rows > 1 else None),
        scheme="single",
    )


def shares(trials: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Each over the trials in which it was defined."""
    keys = dict.fromkeys(key for trial in trials for key in trial)
    return {key: float(np.mean([trial[key] for trial in trials if key in trial])) for key in keys}


def _cut_off_holds(p: Predictions, scoring: ScoringOptions) -> dict[str, float]:
    """Against what that very cut-off would do in the population."""
    level, fixed = float(choose_threshold(p, scoring) or 0), scoring.rule == "fixed"
    plain = Scorecard(apply_threshold(p, "yes", level), scoring)
    optimism = None if fixed else measure_optimism(plain, level)
    cut = CutOff(level, plain, optimism.expected if optimism else plain)
    found, cleared = ndtr(GAP - level), ndtr(level)
    flags = found * REAL_SHARE + (1 - cleared) * (1 - REAL_SHARE)
    truths = {
        "recall": found,
        "specificity": cleared,
        "lr_positive": found / (1 - cleared),
        "lr_negative": (1 - found) / cleared,
        "precision_in_population": found * REAL_SHARE / flags,
    }
    seen = {key: cut.measure(key) for key in truths}
    held: dict[str, float] = {
        key: x.low <= truths[key] <= x.high for key, x in seen.items() if not np.isnan(x.low)
    }
    best = {"youden": GAP / 2, "recall": GAP - ndtri(0.9), "specificity": ndtri(0.9)}
    if optimism is None:
        return held
    both = seen["recall"], seen["specificity"]
    return held | {
        "cut-off": optimism.ends[0] <= best[scoring.rule] <= optimism.ends[1],
        "Youden's index too high by": sum(x.value for x in both) - found - cleared,
        "corrected": sum(x.expected for x in both) - found - cleared,
    }


def cut_offs(trials: int) -> Lines:
    for name, sample in SAMPLES.items():
        for rule, level in RULES.items():
            scoring = ScoringOptions(positive="yes", level=level, prevalence=REAL_SHARE)
            scoring = replace(scoring, rule=rule)  # type: ignore[arg-type]
            count = trials // (2 if sample[2] > 1 else 1)
            held = [_cut_off_holds(marker(*sample), scoring) for _ in range(count)]
            yield f"{name}, {rule}", shares(held)


def differences(trials: int) -> Lines:
    """Between a marker and a noisier copy of it."""
    for name, sample in SAMPLES.items():
        cases, held = GAP / np.sqrt(2), []
        truths = {
            MetricKey("roc_auc", label="yes"): ndtr(cases) - ndtr(cases / np.sqrt(2)),
            MetricKey("accuracy"): ndtr(GAP / 2) - ndtr(GAP / 2 / np.sqrt(2)),
        }
        for _ in range(2 * trials):
            first, noise = marker(*sample), marker(*sample, gap=0).scores
            assert first.scores is not None and noise is not None
            both = {"a": first, "b": replace(first, scores=first.scores + noise)}
            cards = {k: Scorecard(apply_threshold(p, "yes", GAP / 2)) for k, p in both.items()}
            pairs = {score: compare_models(cards, score)[0] for score in truths}
            held.append({s.metric: x.low <= truths[s] <= x.high for s, x in pairs.items()})
        yield name, shares(held)


def odds(trials: int) -> Lines:
    """A number, a yes/no column and a column of noise. A subject's rows are copies."""
    truth = np.array([-1.0, 0.8, 0.7, 0.0])
    for name, (people, rows) in {
        "100 rows": (100, 1),
        "500": (500, 1),
        "100 subjects": (100, 4),
    }.items():
        held, subject = [], np.arange(people).repeat(rows)
        design = Design(subjects=subject if rows > 1 else None)
        for _ in range(trials):
            x = random.normal(size=(people, 3))
            x[:, 1] = x[:, 1] > 0.5
            y = random.random(people) < expit(truth[0] + x @ truth[1:])
            low, high = fit_logistic(x[subject], y[subject], design).ends
            test = likelihood_ratio_test(x[subject], y[subject], design, truth[1:] == 0)
            inside = (low <= truth) & (truth <= high)
            held.append(
                dict(zip(("intercept", "number", "yes/no"), inside[:3], strict=True))
                | {"noise said to add": test[2] < 0.05}
            )
        yield name, shares(held)


def grades(trials: int) -> Lines:
    """Seven grades whose stated risks are true, and then with the fifth at twice its own."""
    risks = np.array([0.001, 0.003, 0.01, 0.025, 0.05, 0.1, 0.25])
    for rows in (30, 100, 1_000):
        grade, held = np.arange(len(risks)).repeat(rows), []
        grouping = Grouping(tuple("ABCDEFG"), grade)
        for _ in range(4 * trials):
            sound, off = (
                backtest_grades(
                    BinaryRanking(random.random(len(grade)) < real[grade], risks[grade], None),
                    Design(),
                    grouping,
                    probabilities=True,
                )
                for real in (risks, risks * (1 + (risks == 0.05)))
            )
            inside = (sound.seen.low <= sound.expected) & (sound.expected <= sound.seen.high)
            held.append(
                dict(zip(sound.grades.names, inside, strict=True))
                | {
                    "any too low": sound.too_low.any(),
                    "any too high": sound.too_high.any(),
                    "twofold found": off.too_low[off.grades.names.index("E")],
                }
            )
        yield f"{rows} rows a grade", shares(held)


def main() -> None:
    parts = {part.__name__: part for part in (cut_offs, differences, odds, grades)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--trials", type=int, default=160)
    asked = parser.parse_args()
    for part in asked.parts:
        print(part)
        for name, found in parts[part](asked.trials):
            print(f"  {name:28}", "  ".join(f"{key} {share:.1%}" for key, share in found.items()))


if __name__ == "__main__":
    main()
