"""The result in a few plain sentences."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import isinf, isnan

import numpy as np

from foldwise_core.analysis.decision import describe_worth
from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.checks.last_value import beats_last_value, last_value_is_rival
from foldwise_core.checks.overfitting import overfitting_gap, rules_out_overfitting, training_gap
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE, BASELINES, LAST_VALUE
from foldwise_core.scoring.format_scores import (
    describe_counts,
    format_number,
    format_percent,
    format_rate,
    format_score,
    format_whole,
    metric_title,
)
from foldwise_core.scoring.metrics import METRICS, MetricKey
from foldwise_core.scoring.sufficient_stats import get_y_pred, safe_divide
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

_ROOM = 470  # characters: about three lines of the banner

_ONE_CLOUD = "So would slices of one cloud."

MORE_DATA = {
    "helps": "more data would probably help",
    "unclear": "it is unclear whether more data would help",
    "level": "more data is unlikely to help this model much",
}


@dataclass(frozen=True)
class Verdict:
    warnings: tuple[str, ...]  # unresolved serious findings, which come before any score
    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((*self.warnings, *self.sentences))


def make_verdict(run: Leaderboard, findings: Sequence[Finding]) -> Verdict:
    warnings = tuple(dict.fromkeys(f.seen for f in findings if f.level == "serious"))
    model, codes = run.chosen, {finding.code for finding in findings}
    if model is None:
        return Verdict(warnings, (_no_result(run),))
    doing = _DOING[run.results.recipe.task](run, model)
    if run.running:
        sentences = [f"So far, {run.title(model)} has {run.headline(model)}.", doing]
    else:
        stopped = "The run was stopped, so this rests on the part that finished."
        sentences = [
            stopped if run.results.state == "stopped" else "",
            _final_test(run),
            _opening(run, model, codes, trusted=not warnings and "ordered_classes" not in codes),
            doing,
            _in_population(run, model),
            _ONE_CLOUD if "no_structure" in codes and "come back" in doing else "",
            _uneven(findings),
            describe_worth(run, model),
            _standing(run, model, trusted=not warnings),
            _learning(run, model),
        ]
        meaning = _meaning(run, model)
        if len(" ".join([*sentences, meaning])) <= _ROOM:
            sentences.insert(3, meaning)
    return Verdict(warnings, tuple(filter(None, sentences)))


def _uneven(findings: Sequence[Finding]) -> str:
    """What the overall score hides."""
    parts = []
    if any(finding.code == "score_decline" for finding in findings):
        parts.append("it does worse on later rows")
    if gaps := dict.fromkeys(quote(f.column, 30) for f in findings if f.code == "group_gap"):
        parts.append(f"its errors differ by {join_words(gaps, 3)}")
    return f"But {', and '.join(parts)}." if parts else ""


def _no_result(run: Leaderboard) -> str:
    if run.running:
        return "The first results are on their way."
    failed = [model for model in run.results.models if model.error]
    if failed:
        return f"No model could be tested. {failed[0].title} failed: {failed[0].error}"
    if run.results.state == "stopped":
        return "The run was stopped before any model had a result."
    return "Only the baseline was tested. Tick a model and run again."


def _opening(run: Leaderboard, model: str, codes: Collection[str], trusted: bool) -> str:
    title, headline = run.title(model), run.headline(model)
    if isnan(run.value(model)):
        return f"{run.score_title} is undefined for {title}. {run.card(model).note(run.score)}"
    if model == run.best:
        headline += _correction(run)
    alone = len(run.candidates) == 1
    if "no_structure" in codes:
        return f"There is no sign of real groups in these clusters. {title} has {headline}."
    if "no_better_than_baseline" in codes:
        test = run.against_guessing(model)
        how = "does worse" if test and test.high < test.chance else "is not clearly better"
        others = ", though it scores best" if not alone and model == run.ranked[0] else ""
        return f"{title} {how} than guessing{others}: {headline}."
    if "no_better_than_last_value" in codes:
        rival = format_score(run.score, run.value(LAST_VALUE))
        return (
            f"{title} is not clearly better than repeating the last value, which has {rival}: "
            f"{headline}."
        )
    if alone or model != run.recommended:
        return f"{title} has {headline}."
    if model != run.best and run.best is not None:
        why = "is simpler" if run.study.task.has_folds else "is more stable"
        top = f"{run.title(run.best)} has {format_score(run.score, run.value(run.best))}"
        top += _correction(run)
        start = f"Use {title}: {headline}" if trusted else f"As it stands, {title} has {headline}"
        return f"{start}. {top}, which is no clear gain, and {title} {why}."
    return f"Use {title}: {headline}." if trusted else f"As it stands, {title} leads: {headline}."


def _correction(run: Leaderboard) -> str:
    """What the top score comes to without the luck of having been picked."""
    if run.picking is None or run.best is None:
        return ""
    tried, corrected = run.picking
    shown = format_score(run.score, corrected)
    same = shown == format_score(run.score, run.value(run.best))
    earlier = tried - sum(name in run.candidates for name in run.ranked)
    return (
        f", {'the same' if same else 'or ' + shown} once corrected for picking the best of {tried}"
        + (f" (counting {earlier} from earlier runs)" if earlier else "")
    )


def _meaning(run: Leaderboard, model: str) -> str:
    """The headline score in words, for a reader who has never met it."""
    score, metric = run.score, METRICS[run.score.metric]
    if isnan(run.value(model)):
        return ""
    if score.metric == "roc_auc" and score.label is not None:
        above = f"a row that is {run.quote_class(score.label, 20)} above one that is not"
        return f"That is, {format_percent(run.value(model))} of the time it ranks {above}."
    words = metric.explanation.split(". ")[0].rstrip(".")
    return f"{metric_title(score.metric, run.scoring)} is {words[0].lower()}{words[1:]}."


def _final_test(run: Leaderboard) -> str:
    final, card, shown = run.results.final, run.final_card, run.final_score
    if final is None or card is None:
        return ""
    title = next((m.title for m in run.results.models if m.name == final.model), final.model)
    return (
        f"In the final test, on {pluralise(card.cases, 'sealed row')}, {title} has "
        f"{run.score_title} {shown}. That set is now spent, and another test needs new data. All "
        "that follows is from the other rows."
    )


def _classes(run: Leaderboard, model: str) -> str:
    card, positive = run.card(model), str(run.scoring.positive)
    if card.predictions.predicted is None:
        return "Choose a threshold to see what it catches and misses."
    sizes, at = card.totals["actual"][0], run.threshold(model)
    if at is not None and isinf(at):
        return (
            f"Under this rule it flags no row, so it finds none of the {run.rows_where(positive)}."
        )
    occurring = [name for name, size in zip(card.predictions.classes, sizes, strict=True) if size]
    if positive in occurring and (at is not None or len(occurring) <= 2):
        start = "It" if at is None else f"At a threshold of {format_number(at)}{_rule(run)}, it"
        return f"{start} {describe_counts(card.cells(positive), run.rows_where(positive))}."
    hits = card.totals["hits"][0]
    right = f"It gets {format_whole(hits.sum())} of {pluralise(card.cases, 'row')} right"
    if hits.sum() == sizes.sum():
        return f"{right}."
    worst = int(np.nanargmin(safe_divide(hits, sizes)))
    return (
        f"{right}, and is weakest on {run.quote_class(card.predictions.classes[worst])}, where it "
        "finds "
        f"{format_whole(hits[worst])} of {format_whole(sizes[worst])}."
    )


def _in_population(run: Leaderboard, model: str) -> str:
    share, right = run.scoring.prevalence, MetricKey("precision_in_population")
    if share is None or isnan(value := run.card(model).value(right)):
        return ""
    low, high = map(format_rate, run.interval(model, right))
    return (
        f"That is in this sample. Where {format_rate(share)} of rows are "
        f"{run.quote_class(str(run.scoring.positive))}, as you said, {format_rate(value)} of its "
        f"flags would be right ({low} to {high})."
    )


def _rule(run: Leaderboard) -> str:
    scoring = run.scoring
    return {
        "cost": " (lowest cost)",
        "recall": f" (for recall of {scoring.level:.0%})",
        "fbeta": f" (best F{scoring.beta:g})",
        "top": f" (top {pluralise(scoring.level, 'row')})",
        "top_threshold": f" (top {pluralise(scoring.level, 'row')})",
    }.get(scoring.rule, "")


def _labels(run: Leaderboard, model: str) -> str:
    totals, rare = run.card(model).totals, len(run.rare_labels(model))
    too_rare = f"{pluralise(rare, 'label is', 'labels are')} too rare to judge" if rare else ""
    if "hits" not in totals:
        return too_rare and f"{too_rare}."
    hits, actual, predicted = (totals[name].sum() for name in ("hits", "actual", "predicted"))
    return (
        f"It finds {format_whole(hits)} of the {format_whole(actual)} labels that rows have, adds "
        f"{pluralise(predicted - hits, 'wrong one')}, and gets "
        f"{format_percent(run.card(model).value(MetricKey('exact_match')))} of rows wholly right"
        f"{too_rare and '; ' + too_rare}."
    )


def _numbers(run: Leaderboard, model: str) -> str:
    card, mae = run.card(model), MetricKey("mae")
    off = f"Its predictions of {run.target} are off by {format_number(card.value(mae))} on average"
    if last_value_is_rival(run) and model != LAST_VALUE:
        off += f", against {format_number(run.card(LAST_VALUE).value(mae))} for the last value"
    elif BASELINE in run.tested and model != BASELINE:
        off += f", against {format_number(run.card(BASELINE).value(mae))} for guessing the average"
    return f"{off}; half are within {format_number(card.value(MetricKey('median_error')))}."


def _clusters(run: Leaderboard, model: str) -> str:
    card = run.card(model)
    cluster, noise = get_y_pred(card.predictions), card.totals["noise"][0] / card.cases
    found = f"It finds {pluralise(len(np.unique(cluster[cluster >= 0])), 'cluster')}"
    if card.predictions.actual is not None:
        found += (
            f" for the {pluralise(len(card.predictions.classes), 'known group')} of {run.target}"
        )
    if noise:
        found += f" and leaves out {format_percent(noise)} of rows as noise"
    stability = card.value(MetricKey("stability"))
    if isnan(stability):
        return f"{found}."
    again = "come back" if stability >= 0.8 else "partly change" if stability >= 0.5 else "change"
    return (
        f"{found}. They {again} when it is given only part of the rows (stability {stability:.2f})."
    )


_DOING: dict[Task, Callable[[Leaderboard, str], str]] = {
    Task.CLASSIFICATION: _classes,
    Task.MULTILABEL: _labels,
    Task.REGRESSION: _numbers,
    Task.CLUSTERING: _clusters,
}


def _standing(run: Leaderboard, model: str, trusted: bool) -> str:
    better: list[str] = []
    worse: list[str] = []
    close: list[str] = []
    for pair in run.pairs:
        both = {pair.model_a, pair.model_b}
        if model in both and both.isdisjoint(BASELINES):
            other = run.title(pair.model_b if pair.model_a == model else pair.model_a)
            (close if not pair.clear else worse if pair.model_a == model else better).append(other)
    guessing, parts = run.against_guessing(model), []
    if last_value_is_rival(run):  # beating the average of a series proves little
        if trusted and beats_last_value(run, model):
            parts.append("it clearly beats repeating the last value")
    elif guessing and guessing.beaten and run.behind_baseline(model):
        parts.append(
            f"it beats guessing on {run.title_of(guessing.score)}, but {run.score_title} alone "
            f"favours {run.title(BASELINE)}, so rank by another score"
        )
    elif guessing and guessing.beaten:
        parts.append("it clearly beats guessing" if trusted else "as tested, it beats guessing")
    on_this = "trained on your data" if run.training_card(model) else "on these rows"
    if better:
        parts.append(f"{on_this}, {_are(better)} better")
    elif close:
        parts.append(f"{_are(close)} too close to call")
    elif worse:
        parts.append(
            f"{on_this}, it is better than {worse[0] if len(worse) == 1 else 'the others'}"
        )
    return _sentence("; ".join(parts))


def _are(titles: list[str]) -> str:
    return f"{join_words(titles, 3)} {'is' if len(titles) == 1 else 'are'}"


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."


def _learning(run: Leaderboard, model: str) -> str:
    parts = []
    if found := training_gap(run, model):
        score, seen, _ = found
        does = "overfits" if overfitting_gap(run, model) else "may overfit"
        name = "" if score == run.score else f"{run.title_of(score)} "
        parts.append(f"it {does} ({name}{format_score(score, seen, 2)} on its training rows)")
    elif rules_out_overfitting(run, model):
        parts.append("it shows no clear overfitting")
    if outlook := run.outlook(model):
        parts.append(MORE_DATA[outlook])
    return _sentence(", and ".join(parts))
