"""Gaps between groups, declines and weak segments as they read in a sentence."""

from __future__ import annotations

import numpy as np

from foldwise_core.analysis.scored_run import ScoredRun
from foldwise_core.questions.failure.breakdown import Breakdown
from foldwise_core.questions.failure.group_gaps import HEADLINE, Gap
from foldwise_core.questions.failure.label_issues import LabelIssues
from foldwise_core.questions.failure.period_drift import moved_columns, outcome_shift
from foldwise_core.questions.failure.weak_segments import Segment
from foldwise_core.scoring.format_scores import format_number, format_rate, format_score
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.wording import join_words, pluralise, quote

# By public name: the title, and what it is. {label} is the class looked for.
MEASURES = {
    "actual_rate": ("Actual rate", "The share of rows that really are {label}."),
    "flag_rate": ("Flag rate", "The share of rows that the model flags as {label}."),
    "false_alarm_rate": ("False alarms", "Of the rows that are not {label}, the share flagged."),
    "miss_rate": ("Misses", "Of the rows that are {label}, the share not flagged."),
    "precision": ("Precision", "Of the rows flagged, the share that really are {label}."),
    "oe_ratio": (
        "Calibration",
        "Rows that are {label}, over the number that the probabilities expect. Under 1, the "
        "probabilities are too high.",
    ),
    "actual_mean": ("Actual mean", "The mean of the actual values."),
    "predicted_mean": ("Predicted mean", "The mean of the predictions."),
    "mean_error": ("Mean error", "Predicted less actual. Over 0, the predictions are too high."),
}
SHARES = ("actual_rate", "flag_rate", "false_alarm_rate", "miss_rate", "precision")
# What a score is, for a reader who has not met its name.
_SCORE_KINDS = {
    "roc_auc": "ranking score",
    "average_precision": "ranking score",
    "rmse": "typical error",
    "mae": "average error",
}


def plain_score_title(run: ScoredRun) -> str:
    """'ranking score (ROC AUC)': everyday words first."""
    kind = "score" if METRICS[run.score.metric].higher_is_better else "error"
    name = run.score_title.replace(" (", ", ").replace(")", "")
    return f"{_SCORE_KINDS.get(run.score.metric, kind)} ({name})"


def measure_title(run: ScoredRun, measure: str) -> str:
    return run.score_title if measure == HEADLINE else MEASURES[measure][0]


def explain_measure(run: ScoredRun, measure: str) -> str:
    if measure == HEADLINE:
        return METRICS[run.score.metric].explanation
    return MEASURES[measure][1].format(label=run.quote_class(str(run.scoring.positive)))


def format_measure(run: ScoredRun, measure: str, value: float) -> str:
    if measure == HEADLINE:
        return format_score(run.score, value, 2)
    if measure in SHARES:
        return format_rate(value)
    return f"{value:.2f}" if measure == "oe_ratio" else format_number(value)


def _describe_bias(error: float) -> str:
    return f"{format_number(abs(error))} too {'high' if error > 0 else 'low'}"


def quote_groups(groups: Breakdown, gap: Gap) -> list[str]:
    """The names of the higher group and the lower, kept distinct if they are shortened."""
    names = [groups.groups.names[index] for index in (gap.higher, gap.lower)]
    return [quote(name, 40, among=names) for name in names]


def _describe_gap(groups: Breakdown, gap: Gap) -> str:
    run, values = groups.run, groups.measures[gap.measure].value
    high, low = quote_groups(groups, gap)
    top, bottom = (format_measure(run, gap.measure, values[i]) for i in (gap.higher, gap.lower))
    label, many = run.quote_class(str(run.scoring.positive)), run.noun.many
    if gap.measure == "false_alarm_rate":
        return (
            f"wrongly picks {top} of the {high} {many} where {run.target} is not {label}, "
            f"against {bottom} of the {low} ones"
        )
    if gap.measure == "miss_rate":
        return (
            f"misses {top} of the {high} {many} where {run.target} is {label}, against {bottom} "
            f"of the {low} ones"
        )
    if gap.measure == "oe_ratio":
        return (
            f"is calibrated unequally: for every 100 {many} that it expects to be {label}, there "
            f"are {100 * values[gap.lower]:.0f} among {low} and {100 * values[gap.higher]:.0f} "
            f"among {high}"
        )
    if gap.measure == "mean_error":
        return (
            f"predicts {_describe_bias(values[gap.higher])} on average for {high}, and "
            f"{_describe_bias(values[gap.lower])} for {low}"
        )
    return f"has {top} as its {plain_score_title(run)} for {high}, against {bottom} for {low}"


def describe_gaps(groups: Breakdown, most: int = 2, first: str = "") -> str:
    """The gaps, with any on the measure `first` leading; else what can be said of finding none."""
    search, by = groups.gaps, quote(groups.by.title, 50)
    if search.gaps:
        gaps = sorted(search.gaps, key=lambda gap: gap.measure != first)[:most]
        leading, *rest = (_describe_gap(groups, gap) for gap in gaps)
        opening = f"By {by}, {groups.run.title(groups.model)} {leading}."
        return " ".join([opening, *(f"It {clause}." for clause in rest)])
    if groups.tested.predicted is None:
        return f"By {by}, false alarms and misses cannot be compared until you choose a threshold."
    if search.compared < 2:
        return f"By {by}, fewer than two groups have enough {groups.run.noun.many} to be compared."
    if not search.sensitive:
        return f"By {by}, the groups are too small to show any but a very large gap."
    return (
        f"By {by}, no clear gap in its errors was found among "
        f"{pluralise(search.compared, 'group')}. That does not show that the model is fair."
    )


def describe_decline(periods: Breakdown) -> str:
    """Since when the score is worse; else what can be said of there being no decline."""
    periods = periods.usual
    run, search, by = periods.run, periods.trend, quote(periods.by.title, 50)
    if decline := search.decline:
        before, after = (format_score(run.score, x, 2) for x in (decline.before, decline.after))
        latest = format_score(run.score, decline.latest, 2)
        how = {"slide": f" It is a slide, now at about {latest}.", "step": " It came in one step."}
        return (
            f"By {by}, {run.title(periods.model)} does worse on later {run.noun.many}: its "
            f"{plain_score_title(run)} averages {after} since "
            f"{periods.groups.names[decline.since]}, against {before} before."
            + how.get(decline.shape, "")
        )
    if np.isnan(search.detectable):
        return f"By {by}, it takes more {run.noun.many} or periods to tell if it is getting worse."
    return (
        f"By {by}, no lasting decline was found. A steady change of "
        f"{format_number(search.detectable, 2)} for the worse in its {plain_score_title(run)} "
        "would probably have shown."
    )


def describe_what_moved(periods: Breakdown) -> str:
    """Which columns differ since the decline began. Empty where there is no decline."""
    periods = periods.usual
    if (decline := periods.trend.decline) is None:
        return ""
    moved, compared = periods.run.cached(
        ("moved columns", periods.model, periods.by), lambda: moved_columns(periods, decline.since)
    )
    if moved:
        names = join_words((quote(name, 30) for name in moved), 3)
        columns = f"The values of {names} have moved since then too, which may be why."
    elif compared:
        columns = "No other column has clearly moved since then."
    else:
        columns = "The file has no other column that could show why."
    if (shift := outcome_shift(periods, decline.since)) is None:
        return columns
    if periods.run.study.task.has_classes:
        what = f"share of {periods.run.quote_class(str(periods.run.scoring.positive))}"
        before, after = map(format_rate, shift)
    else:
        what, (before, after) = f"size of {periods.run.target}", map(format_number, shift)
    return f"The {what} went from {before} to {after}, which alone can move a score. {columns}"


def describe_segment(run: ScoredRun, model: str, segment: Segment) -> str:
    value, others = (format_score(run.score, x, 2) for x in (segment.value, segment.others))
    name = segment.name if segment.is_range else quote(segment.name, 40)
    return (
        f"Where {quote(segment.column, 40)} is {name}, {run.title(model)} is weak: its "
        f"{plain_score_title(run)} is {value} in those {run.noun.count(segment.cases)}, against "
        f"{others} for the column's other values."
    )


def describe_label_issues(run: ScoredRun, issues: LabelIssues) -> str:
    count = len(issues.row)
    if issues.wrong:
        return (
            f"{pluralise(count, 'label looks', 'labels look')} wrong, of {issues.tested:,}: the "
            "model is usually right, and is sure of another class. They are for review; every "
            "score counts them as labelled."
        )
    if not count:
        return "The model confidently contradicts no label."
    reason = (
        "Its mistakes fall much as they would with right labels."
        if issues.separable
        else "It makes too many mistakes of its own to spot wrong labels."
    )
    return (
        f"{run.noun.count(count)} {'is' if count == 1 else 'are'} hard: the model was confident of "
        f"another class, which does not make the label wrong. {reason}"
    )
