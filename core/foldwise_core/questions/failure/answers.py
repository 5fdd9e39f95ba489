"""Where does it fail? Later periods, groups, weak segments and doubtful labels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.findings import Finding
from foldwise_core.questions.failure.breakdown import breakdowns, tested_once
from foldwise_core.questions.failure.checks import reported_segments
from foldwise_core.questions.failure.format_groups import (
    describe_decline,
    describe_gaps,
    describe_label_issues,
    describe_segment,
    describe_what_moved,
    plain_score_title,
)
from foldwise_core.questions.failure.group_estimates import LEAST_GAP, score_gap_matters
from foldwise_core.questions.failure.label_issues import label_issues
from foldwise_core.questions.failure.period_drift import (
    outcome_shift,
    reference_periods,
    score_drift,
)
from foldwise_core.questions.failure.weak_segments import weak_segments
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.wording import join_words, pluralise, quote

# A weak fifth of the rows is found four times in five when it is this many times as far from the
# rest as the overall interval is wide.
_SEGMENT_WIDTHS = 2.5


def _would_show(analysis: Analysis, model: str, detectable: float, size: float) -> bool:
    """Whether the least loss that the rows could show is smaller than `size`."""
    value = analysis.value(model)
    if METRICS[analysis.score.metric].higher_is_better:
        return detectable < size
    return detectable >= 0 and not score_gap_matters(
        analysis.score, value + detectable, value, size
    )


def _findings(analysis: Analysis, code: str, column: str) -> tuple[Finding, ...]:
    return tuple(f for f in analysis.findings if (f.code, f.column) == (code, column))


def _over_time(analysis: Analysis, model: str) -> Iterator[Answer]:
    if not (dated := [each.usual for each in breakdowns(analysis, model, True)]):
        return
    periods = next((each for each in dated if each.trend.decline), dated[0])
    text, names = describe_decline(periods), periods.groups.names
    if decline := periods.trend.decline:
        yield Answer(
            question=Heading.FAILURE,
            level="bad" if outcome_shift(periods, decline.since) is None else "caution",
            headline="Gradually getting worse"
            if decline.shape == "slide"
            else f"Worse since {names[decline.since]}",
            text=f"{text} {describe_what_moved(periods)}",
            numbers={"before": decline.before, "since": decline.after},
            findings=_findings(analysis, "score_decline", periods.by.column),
            figures=("periods",),
        )
        return
    unseen = ~periods.settled
    if unseen.any() and (shifted := (score_drift(periods).moved & unseen).nonzero()[0]).size:
        against = periods.by.reference if periods.by.reference in reference_periods(periods) else ""
        yield Answer(
            question=Heading.FAILURE,
            level="caution",
            headline="Its scores have shifted",
            text=f"The scores of {join_words((names[i] for i in shifted), 3)} differ from the "
            f"{'ones of ' + against if against else 'earliest ones'}, and too few outcomes are in "
            "to tell whether they are still right.",
            figures=("periods",),
        )
        return
    sure = _would_show(analysis, model, periods.trend.detectable, 2.5 * LEAST_GAP)
    yield Answer(
        question=Heading.FAILURE,
        level="good" if sure else "unknown",
        headline="No sign of a decline"
        if sure
        else f"Too few {analysis.noun.many} to rule out a decline",
        text=text,
        figures=("periods",),
        in_brief=False,
    )


def _between_groups(analysis: Analysis, model: str) -> Iterator[Answer]:
    """Never good: finding no gap in some columns does not show that a model is fair."""
    if not (compared := breakdowns(analysis, model, False)):
        return
    if with_gaps := [each for each in compared if each.gaps.gaps]:
        first = with_gaps[0]
        gap = first.gaps.gaps[0]
        values = first.measures[gap.measure].value
        yield Answer(
            question=Heading.FAILURE,
            level="caution",
            headline=f"Its errors differ by {join_words((b.by.title for b in with_gaps), 3)}",
            text=f"{describe_gaps(first, most=1)} Measures of fairness can conflict: closing one "
            "gap may open another.",
            numbers={"higher": float(values[gap.higher]), "lower": float(values[gap.lower])},
            findings=_findings(analysis, "group_gap", first.by.column),
            figures=("groups",),
        )
        return
    if compared[0].tested.predicted is None:
        yield Answer(
            question=Heading.FAILURE,
            level="unknown",
            headline="Groups have not been compared",
            text=describe_gaps(compared[0]),
        )
        return
    seen = [each for each in compared if each.gaps.sensitive]
    text = describe_gaps((seen or compared)[0])
    if len(seen) > 1:
        titles = join_words((quote(each.by.title, 30) for each in seen), 3)
        text = f"None was found by {titles}. That does not show that the model is fair."
    yield Answer(
        question=Heading.FAILURE,
        level="unknown",
        headline="No clear gap between groups"
        if seen
        else f"Too few {analysis.noun.many} to compare groups",
        text=text,
        figures=("groups",),
        in_brief=False,
    )


def _ranks(analysis: Analysis) -> bool:
    """Whether the headline score is blind to the threshold."""
    return METRICS[analysis.score.metric].needs == "scores"


def _in_segments(analysis: Analysis, model: str) -> Iterator[Answer]:
    if not (search := weak_segments(analysis, model)).tried:
        return
    reported = reported_segments(analysis, model)
    if weakest := next(iter(reported or search.weak), None):
        harder = f"Going by its own predictions, those {analysis.noun.many} may simply be harder."
        remark = harder if weakest.expected else ""
        if weakest.typical:
            remark = "They are the majority, and the overall score is close to theirs."
        yield Answer(
            question=Heading.FAILURE,
            level="caution" if weakest.worth_raising else "unknown",
            headline=f"Weaker for {weakest.column}: {weakest.name}",
            text=f"{describe_segment(analysis, model, weakest)} {remark}".rstrip(),
            numbers={"segment": float(weakest.value), "others": float(weakest.others)},
            findings=_findings(analysis, "weak_segment", weakest.column),
            figures=("segments",),
            in_brief=bool(reported) and not remark,
        )
        return
    pooled = Scorecard(tested_once(analysis, model), analysis.scoring)
    low, high = confidence_interval(pooled, analysis.score)
    sure = _would_show(analysis, model, _SEGMENT_WIDTHS * (high - low), 3 * LEAST_GAP)
    yield Answer(
        question=Heading.FAILURE,
        level="good" if sure else "unknown",
        headline="No weak segment found"
        if sure
        else f"Too few {analysis.noun.many} to rule out a weak segment",
        text=f"Of {pluralise(search.tried, 'value or range', 'values or ranges')} of single "
        f"columns, none has a clearly worse {plain_score_title(analysis)}."
        + (" Misses can still differ: see By group." if _ranks(analysis) else ""),
        in_brief=False,
    )


def _in_labels(analysis: Analysis) -> Iterator[Answer]:
    if (found := label_issues(analysis)) is None:
        return
    issues = found[1]
    yield Answer(
        question=Heading.FAILURE,
        level="caution" if issues.wrong else "unknown",
        headline="Some labels need review" if issues.wrong else "No label stands out as wrong",
        text=describe_label_issues(analysis, issues),
        numbers={"rows": len(issues.row)},
        figures=("doubtful_labels",) if len(issues.row) else (),
        in_brief=issues.wrong,
    )


def where_it_fails(analysis: Analysis) -> list[Answer]:
    """What was found comes before what was not, since a page shows only its first few answers."""
    model = analysis.chosen
    assert model is not None
    answers = (
        *_over_time(analysis, model),
        *_between_groups(analysis, model),
        *_in_segments(analysis, model),
        *_in_labels(analysis),
    )
    if analysis.serious:  # finding no fault in a false score is no good news
        answers = tuple(replace(a, level="unknown") if a.level == "good" else a for a in answers)
    return sorted(answers, key=lambda a: (not a.in_brief, a.level not in ("bad", "caution")))
