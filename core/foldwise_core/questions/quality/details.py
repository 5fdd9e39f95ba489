"""The first answer in technical terms: the headline score, what it means, and the threshold."""

from __future__ import annotations

from math import isinf, isnan

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.phrases import (
    describe_correction,
    describe_counts,
    describe_expected,
    typed_threshold,
)
from foldwise_core.questions.quality.learning import MORE_DATA
from foldwise_core.questions.quality.standing import Standing
from foldwise_core.scoring.format_scores import (
    format_percent,
    format_rate,
    format_threshold,
    metric_title,
)
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey
from foldwise_core.scoring.thresholds.rules import LIMITED_RULES


def quality_details(run: Leaderboard, model: str, stands: Standing | None) -> str:
    title = run.title(model)
    if isnan(run.value(model)):
        return f"{run.score_title} is undefined for {title}. {run.card(model).note(run.score)}"
    correction = describe_correction(run) if model == run.best else ""
    sentences = [
        _final_test(run),
        f"{title} has {run.headline(model)}{correction}.",
        _meaning(run, model),
        _threshold(run, model),
        _in_population(run, model),
    ]
    if stands and stands.clear and not run.serious and not run.behind_baseline(model):
        sentences.append(f"It clearly beats {stands.rival}.")
    if not run.serious and (outlook := run.outlook(model)):
        sentences.append(f"{MORE_DATA[outlook].capitalize()}.")
    return " ".join(filter(None, sentences))


def _meaning(run: Leaderboard, model: str) -> str:
    """The headline score in words, for a reader who has never met it."""
    score, metric = run.score, METRICS[run.score.metric]
    if score.metric == "roc_auc" and score.label is not None:
        above = f"{run.noun.any} that is {run.quote_class(score.label, 20)} above one that is not"
        return f"That is, {format_percent(run.value(model))} of the time it ranks {above}."
    words = metric.explanation.split(". ")[0].rstrip(".")
    return f"{metric_title(score.metric, run.scoring)} is {words[0].lower()}{words[1:]}."


def _final_test(run: Leaderboard) -> str:
    final, card, shown = run.results.final, run.final_card, run.final_score
    if final is None or card is None:
        return ""
    title = next((m.title for m in run.results.models if m.name == final.model), final.model)
    return (
        f"In the final test, on {run.noun.count(card.cases, 'sealed')}, {title} has "
        f"{run.score_title} {shown}. That set is now spent, and another test needs new data. All "
        f"that follows is from the other {run.noun.many}."
    )


def _threshold(run: Leaderboard, model: str) -> str:
    at, positive = run.threshold(model), str(run.scoring.positive)
    if at is None:
        return ""
    if isinf(at):
        return f"Under this rule it picks no {run.noun}."
    counts = describe_counts(run.plain_card(model).sample.cells(positive), run.rows_where(positive))
    shown = format_threshold(typed_threshold(run, model))
    words = f"At a threshold of {shown}{_rule(run)}, it {counts}."
    if limits_rows(run) and run.scoring.rule in LIMITED_RULES:
        words += " With a limit on how many to act on, a new list ends at a score of its own."
    return words + describe_expected(run, model)


def _rule(run: Leaderboard) -> str:
    scoring = run.scoring
    return {
        "cost": " (lowest cost)"
        if scoring.miss_cost != scoring.alarm_cost
        else " (fewest mistakes)",
        "recall": f" (for recall of {scoring.level:.0%})",
        "specificity": f" (for specificity of {scoring.level:.0%})",
        "youden": " (highest Youden's index)",
        "fbeta": f" (best F{scoring.beta:g})",
        "top": f" (top {run.noun.count(scoring.level)})",
        "top_threshold": f" (top {run.noun.count(scoring.level)})",
    }.get(scoring.rule, "")


def _in_population(run: Leaderboard, model: str) -> str:
    share, right = run.scoring.prevalence, MetricKey("precision_in_population")
    if share is None or run.optimism(model) or isnan(value := run.card(model).value(right)):
        return ""
    low, high = map(format_rate, run.interval(model, right))
    name = run.quote_class(str(run.scoring.positive))
    return (
        f"Where {format_rate(share)} of {run.noun.many} are {name}, as "
        f"you said, its precision would be {format_rate(value)} ({low} to {high})."
    )
