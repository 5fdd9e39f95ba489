"""Checks of where a model fails: later periods, groups of people, and weak segments."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.findings import Finding
from foldwise_core.questions.failure.breakdown import Breakdown, breakdowns
from foldwise_core.questions.failure.format_groups import (
    describe_decline,
    describe_gaps,
    describe_segment,
    describe_what_moved,
    quote_groups,
)
from foldwise_core.questions.failure.weak_segments import Segment, weak_segments
from foldwise_core.scoring.format_scores import format_rate

_MOST_SEGMENTS = 2


def score_decline(run: Leaderboard) -> Iterator[Finding]:
    chosen = run.model
    for periods in breakdowns(run, chosen, by_period=True):
        if periods.usual.trend.decline:
            remedy = "Ask whoever supplies the model what changed, and whether it can be updated."
            if not run.results.recipe.given:
                remedy = "Test on later rows, and consider training on recent rows only."
            yield Finding(
                code="score_decline",
                level="warning",
                seen=describe_decline(periods),
                why=f"The overall score hides this. {describe_what_moved(periods)}",
                advice=f"Judge it by the latest periods, under By period. {remedy}",
                column=periods.by.column,
            )


def describe_conflict(groups: Breakdown) -> str:
    """Why no one measure settles whether groups are treated alike."""
    if "actual_rate" not in groups.measures:
        return "Equal errors and equal bias can conflict, so no one measure shows what is fair."
    gap, rates = groups.gaps.gaps[0], groups.measures["actual_rate"].value
    first, second = (
        f"{format_rate(rates[index])} of {name}"
        for index, name in zip((gap.higher, gap.lower), quote_groups(groups, gap), strict=True)
    )
    label = groups.run.quote_class(str(groups.run.scoring.positive))
    return (
        f"In the data, {first} and {second} are {label}. The measures "
        "can conflict: where such rates differ, false alarms, misses and calibration cannot all "
        "be made equal."
    )


def group_gap(run: Leaderboard) -> Iterator[Finding]:
    chosen = run.model
    for groups in breakdowns(run, chosen, by_period=False):
        if groups.gaps.gaps:
            yield Finding(
                code="group_gap",
                level="warning",
                seen=describe_gaps(groups),
                why=describe_conflict(groups),
                advice="Compare the rates under By group, and decide which errors do most harm.",
                column=groups.by.column,
            )


def reported_segments(run: ScoredRun, chosen: str) -> list[Segment]:
    """The weakest segment of each column that no other finding speaks of."""
    told = {
        each.by.column
        for each in breakdowns(run, chosen, by_period=True)
        if each.usual.trend.decline
    }
    found: dict[str, Segment] = {}
    for segment in weak_segments(run, chosen).weak:
        if segment.column not in told and segment.worth_raising:
            found.setdefault(segment.column, segment)
    return list(found.values())[:_MOST_SEGMENTS]


def weak_segment(run: Leaderboard) -> Iterator[Finding]:
    chosen = run.model
    for segment in reported_segments(run, chosen):
        why = "The overall score does not hold for them."
        if segment.expected:
            why = "Its own predictions there suggest as much: these rows may simply be harder."
        yield Finding(
            code="weak_segment",
            level="note" if segment.expected else "warning",
            seen=describe_segment(run, chosen, segment),
            why=why,
            advice="Rely on it less for such rows, and look at them under Segments.",
            column=segment.column,
        )
