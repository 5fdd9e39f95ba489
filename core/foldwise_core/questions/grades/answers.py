"""Which grades fail their back-test."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, AnswerLevel, Decision, Heading, KeyFigure
from foldwise_core.findings import Finding
from foldwise_core.questions.grades.backtest import (
    Backtest,
    chosen_backtest,
    few_people,
    grade_column,
)
from foldwise_core.questions.trust.calibration import ENOUGH_EVENTS
from foldwise_core.questions.trust.probability_checks import (
    calibration_report,
    describe_calibration,
)
from foldwise_core.scoring.format_scores import (
    format_rate,
    format_whole,
)
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.wording import join_words, pluralise, quote


def _name(run: Analysis, test: Backtest, which: np.ndarray) -> str:
    """'grade "C"', 'grades "B" and "C"'. Those of too few people are only counted."""
    few, names = few_people(run, run.model), test.grades.names
    shown = [quote(names[at], 24, names) for at in np.flatnonzero(which & ~few)]
    if not shown:
        return pluralise(which.sum(), "small grade")
    small = [pluralise((which & few).sum(), "small one")] if (which & few).any() else []
    return f"{'grade' if which.sum() == 1 else 'grades'} {join_words([*shown, *small], 5)}"


def _example(run: Analysis, test: Backtest, which: np.ndarray) -> str:
    """The plainest case among some grades."""
    shown = which & ~few_people(run, run.model)
    if not shown.any():
        return ""
    at = int(np.where(shown, np.minimum(test.p_too_low, 1 - test.p_too_low), 1).argmin())
    where = "" if run.scoring.prevalence is None else " at the real share"
    return (
        f"Grade {quote(test.grades.names[at], 24)} states {format_rate(test.expected[at])}, and "
        f"{format_rate(test.seen.value[at])} are {run.quote_class(run.scoring.positive, 24)}"
        f"{where} ({format_whole(test.events[at])} of {run.noun.count(test.rows[at])})."
    )


def failed_grades(run: Analysis) -> Iterator[Finding]:
    test = chosen_backtest(run)
    if test is not None and test.far_too_low.any():
        yield Finding(
            code="grade_fails",
            level="warning",
            seen=f"The stated risk is too low in {_name(run, test, test.too_low)}.",
            why="More goes wrong there than the grades lead you to expect.",
            advice="Raise the risk that is stated for them, or grade those rows again.",
            column=str(grade_column(run)),
        )


def _conclusion(run: Analysis, test: Backtest) -> tuple[AnswerLevel, str, str]:
    count, report = len(test.grades), calibration_report(run, run.model)
    allowing = f"allowing for testing {pluralise(count, 'grade')}"
    if test.too_low.any():
        return (
            "bad" if test.far_too_low.any() else "caution",
            f"The stated risk is too low in {_name(run, test, test.too_low)}",
            f"{_example(run, test, test.too_low)} That is beyond luck, {allowing}.",
        )
    if test.too_high.any():
        return (
            "caution",
            f"The stated risk is too high in {_name(run, test, test.too_high)}",
            f"{_example(run, test, test.too_high)} None is clearly too low, {allowing}.",
        )
    if np.isnan(test.expected).all():
        return (
            "unknown",
            "The grades state no risk to test",
            "The score is not a probability, so only their order can be judged.",
        )
    text = f"No grade's rate is further from its stated risk than luck explains, {allowing}."
    if report and report.state == "off":
        together = describe_calibration(run, run.model, report)
        return "caution", "No single grade fails, but the risks are off", together
    if report and report.state == "close":
        return "good", "The grades hold", text
    stated, rate = map(format_rate, test.overall)
    text += f" All together, the rate is {rate} and the stated risk {stated}."
    if report and report.events < ENOUGH_EVENTS:
        text += (
            f" With only {run.noun.count(report.events)} of the rarer outcome, a fault could hide."
        )
    return "unknown", "No grade clearly fails", text


def do_grades_hold(run: Analysis) -> Iterator[Answer]:
    if (test := chosen_backtest(run)) is None:
        return
    level, headline, text = _conclusion(run, test)
    if test.too_low.any() and test.too_high.any():
        text += f" It is too high in {_name(run, test, test.too_high)}."
    if test.out_of_order.any():
        level = "bad" if level == "bad" else "caution"
        text += (
            f" The rate is higher in {_name(run, test, test.out_of_order)} than in a worse grade."
        )
    card, figures = run.card(run.model), []
    if not np.isnan(test.expected).all():
        stated, rate = test.overall
        figures += [
            KeyFigure(
                "Grades that fail",
                f"{test.too_low.sum()} of {len(test.grades)}",
                "risk stated too low",
            ),
            KeyFigure("Observed rate", format_rate(rate), f"{format_rate(stated)} stated"),
        ]
    for score in map(MetricKey, ("gini", "ks")):
        if not isnan(value := card.value(score)):
            low, high = run.interval(run.model, score)
            figures.append(
                KeyFigure(run.title_of(score), f"{value:.2f}", f"{low:.2f} to {high:.2f}")
            )
    yield Answer(
        question=Heading.GRADES,
        level=level,
        headline=headline,
        text=text.strip(),
        numbers={"grades": len(test.grades), "failing": float(test.too_low.sum())},
        figures=("grades", "grade_table"),
        findings=tuple(filter(None, [run.found("grade_fails")])),
        decision=Decision(f"Do the grades hold for {run.target}?", tuple(figures)),
    )
