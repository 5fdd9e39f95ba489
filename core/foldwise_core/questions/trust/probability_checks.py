"""Whether a model's probabilities can be taken at face value."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding, Fix
from foldwise_core.questions.trust.calibration import (
    ENOUGH_EVENTS,
    CalibrationReport,
    assess_calibration,
)
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.recalibration import can_recalibrate
from foldwise_core.scoring.thresholds.rules import positive_ranking


def stated_risks(run: ScoredRun, model: str) -> BinaryRanking | None:
    """The model's probabilities of the class looked for; None where it gives none.

    They come without class weights, since the tests on them are exact for the sample's counts.
    """
    p = run.card(model).sample.predictions
    return positive_ranking(p, run.scoring) if p.probabilities else None


_VISIBLE_GAP = 0.1  # between a stated and an observed share


def calibration_report(run: ScoredRun, model: str) -> CalibrationReport | None:
    def make() -> CalibrationReport | None:
        risks, card = stated_risks(run, model), run.card(model)
        if risks is None:
            return None
        return assess_calibration(
            risks, card.sample.predictions.design, card.passes, run.scoring.prevalence
        )

    return run.cached(("calibration", model), make)


def describe_calibration(run: ScoredRun, model: str, report: CalibrationReport) -> str:
    title, positive = run.title(model), run.quote_class(str(run.scoring.positive), 24)
    where = "" if run.scoring.prevalence is None else " in the real world"
    stated, observed = map(format_rate, report.example)
    if report.state == "off" and report.overall:
        way = "high" if report.stated > report.observed else "low"
        return (
            f"{title}'s probabilities are too {way}: it expects "
            f"{format_rate(report.stated)} of {run.noun.many} to be {positive}, and "
            f"{format_rate(report.observed)} are{where}."
        )
    example = f"where it says {stated}, {observed} are {positive}{where}"
    if report.state == "off":
        return f"{title}'s probabilities are off: {example}."
    if report.state == "close" and abs(report.example[0] - report.example[1]) >= _VISIBLE_GAP:
        return f"{title}'s probabilities are about right on the whole, though {example}."
    if report.state == "close":
        return f"{title}'s probabilities are about right: {example}."
    if report.events < ENOUGH_EVENTS:
        return (
            f"{title} was tested on {run.noun.count(report.events)} of the rarer outcome. It "
            f"takes about {ENOUGH_EVENTS} to tell whether its probabilities hold."
        )
    return f"{title}'s probabilities may be off, or it may be luck: {example}."


def miscalibrated(run: Leaderboard) -> Iterator[Finding]:
    model = run.model
    report, recipe = calibration_report(run, model), run.results.recipe
    if report is None or report.state != "off":
        return
    fix, advice = None, "Use them only to put rows in order."
    if recipe.recalibrate:
        advice = f"Recalibration has not mended it. {advice}"
    elif can_recalibrate(run.tested[model]):
        fix = Fix(label="Recalibrate the probabilities", settings={"recalibrate": True})
        advice = "Recalibrate them, or use them only to put rows in order."
    yield Finding(
        code="miscalibrated",
        level="warning",
        seen=describe_calibration(run, model, report),
        why="The order of the rows may still be good, but expected counts, costs and thresholds "
        "that rest on these numbers will be wrong.",
        advice=advice,
        fix=fix,
    )
