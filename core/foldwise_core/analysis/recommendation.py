"""Which model to recommend: the simplest that ties with the best, or a stable clustering."""

from __future__ import annotations

from dataclasses import replace
from math import isnan

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.models.catalogue import CATALOGUE
from foldwise_core.scoring.comparison import paired_error
from foldwise_core.scoring.estimates import Z
from foldwise_core.scoring.intervals import corrected_standard_error, resampled_error
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.study.design import Design

STABLE = 0.8  # adjusted Rand index between the clusters of all rows and of part of them
_STABILITY_GAIN = 0.1
_ABOUT_AS_WELL = 0.05  # of a clustering score that runs to 1; else this share of the score


def recommend_model(run: ScoredRun) -> str | None:
    best = run.best
    if best is None or run.scoring.recommend == "best" or run.results.recipe.given:
        return best
    return (
        _simplest_in_tie(run, best) if run.study.task.has_folds else _stable_clustering(run, best)
    )


def stability(run: ScoredRun, model: str) -> float:
    return run.card(model).value(MetricKey("stability"))


def clearly_differ(run: ScoredRun, first: str, second: str) -> bool:
    return any(pair.clear and {pair.model_a, pair.model_b} == {first, second} for pair in run.pairs)


def _simplest_in_tie(run: ScoredRun, best: str) -> str:
    """The one-standard-error rule, among the models that are not clearly worse than the best."""
    models, keys = CATALOGUE[run.study.task], {c.name: c.key for c in run.results.recipe.models}
    complexity = {name: models[keys[name]].complexity for name in run.ranked if name in keys}
    simpler = [name for name in complexity if complexity[name] < complexity[best]]
    if not simpler:
        return best
    error = _standard_error(run, best)
    tied = (
        name
        for name in sorted(simpler, key=complexity.__getitem__)
        if abs(run.value(best) - run.value(name)) <= error
        and not clearly_differ(run, best, name)
        and not _behind_in_harder_test(run, best, name)
        and (run.running or _beats_guessing(run, name) or not _beats_guessing(run, best))
    )
    return next(tied, best)


def _behind_in_harder_test(run: ScoredRun, best: str, model: str) -> bool:
    """Subjects and stretches differ for all models alike, so their spread must not make a tie.

    The gap must be within its own, paired error, or within the error of as many separate rows.
    """
    card = run.card(best)
    p, gap = card.predictions, abs(run.value(best) - run.value(model))
    ordinary = p.design.independent and run.results.recipe.split not in ("time", "blocks", "column")
    if ordinary or run.running:
        return False
    separate = Scorecard(
        replace(p, design=Design(counts=p.design.counts, sampling=p.design.sampling)), card.scoring
    )
    if gap <= resampled_error(separate, separate.resampled(run.score)):
        return False
    return gap > paired_error(card, run.card(model), run.score)


def _standard_error(run: ScoredRun, model: str) -> float:
    """Nadeau and Bengio's over folds or, for a single test, that of the score's interval."""
    card = run.card(model)
    error = corrected_standard_error(card.by_fold(run.score), card.passes)[0]
    if not isnan(error):
        return error
    low, high = run.interval(model)
    return (high - low) / (2 * Z)


def _beats_guessing(run: ScoredRun, model: str) -> bool:
    test = run.against_guessing(model)
    return test is not None and test.beaten


def _stable_clustering(run: ScoredRun, best: str) -> str:
    needed = max(STABLE, stability(run, best) + _STABILITY_GAIN)
    if not stability(run, best) < STABLE:
        return best
    margin = _ABOUT_AS_WELL * max(1.0, abs(run.value(best)))
    stable = (
        name
        for name in run.ranked
        if name in run.candidates
        and abs(run.value(best) - run.value(name)) <= margin
        and stability(run, name) >= needed
    )
    return next(stable, best)
