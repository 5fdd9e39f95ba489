"""Who has the event by the horizon, and how many rows left too early to tell."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.by_when.risks import followed_rows, risk_levels
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.scoring.format_scores import format_interval, format_whole
from foldwise_core.scoring.metrics.catalogue import MetricKey


def left_too_early(run: Analysis, model: str) -> str:
    p, follow_up = followed_rows(run, model), run.study.follow_up
    assert follow_up is not None
    early = p.design.cases(np.flatnonzero((p.design.censoring_weights() == 0) & (p.repeat == 0)))
    if not early:
        return f"Every {run.noun} has a known outcome {follow_up.by_when}."
    return (
        f"Counts are estimates, since {run.noun.count(early)} left before "
        f"{follow_up.span(follow_up.horizon)}, too early to tell."
    )


def risks_by_level(run: Analysis) -> Iterator[Answer]:
    """Only where the highest and the lowest were both watched up to the horizon."""
    if (follow_up := run.study.follow_up) is None or len(levels := risk_levels(run, run.model)) < 2:
        return
    top, bottom, horizon = levels[0], levels[-1], np.ones(1)
    if run.people.too_few_in([top.rows, bottom.rows]).any():
        return
    high, low = (float(level.incidence(horizon)[0]) for level in (top, bottom))
    c = MetricKey("c_index")
    value = run.card(run.model).value(c)
    most, least = (level.design.cases(np.arange(len(level.rows))) for level in (top, bottom))
    text = (
        f"Those are {run.noun.count(most)}. For the {format_whole(least)} at the lowest, it is "
        f"{per_hundred(low)}."
    )
    if top.interval[0] <= bottom.interval[1] and high > low:
        text += " Luck could explain the gap."
    if not all(level.at_risk(horizon)[0] for level in (top, bottom)):
        text += " In one of the two, none was watched that long, so its figure may be low."
    until = f"With no end date, {run.noun.any} is taken as watched until {follow_up.until}."
    yield Answer(
        question=Heading.QUALITY,
        level="caution" if run.serious else "unknown",
        headline=f"At the highest predicted risk, {run.target} is "
        f"{run.quote_class(follow_up.classes[1])} for {per_hundred(high)}",
        text=text,
        numbers={"high": high, "low": low, "c_index": value},
        figures=("risk_curves",),
        assumptions=(
            f"{run.noun.heading} that left early are taken to fare like those that stayed.",
            *([until] if follow_up.until else []),
        ),
        detail=f"Harrell's C is {format_interval(c, value, *run.interval(run.model, c))}.",
    )
