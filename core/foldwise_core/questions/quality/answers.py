"""How good is it? The first answer: counts against guessing."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from math import isnan

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.recommendation import STABLE, stability
from foldwise_core.answer import Answer, Heading
from foldwise_core.questions.by_when.answers import left_too_early
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.questions.quality.details import quality_details
from foldwise_core.questions.quality.last_value import last_value_is_rival
from foldwise_core.questions.quality.standing import SOLID_LEAD, Flaw, standing
from foldwise_core.questions.trust.declared_answers import real_share
from foldwise_core.recipe import BASELINE, LAST_VALUE
from foldwise_core.scoring.curves import ranking_curve
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
    format_rate,
    format_whole,
)
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred, safe_divide
from foldwise_core.scoring.thresholds.rules import confusion_matrix, positive_ranking
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise, quote

_FEW_FOUND = 1 / 3  # a recall under this says more about the threshold than about the model
_FEW_WITHIN_LIMIT = 0.1  # the same, where the user has limited the rows
_TOP_SHARE = 0.1
_FLAWS: dict[Flaw, str] = {
    "picking": "As the best of {count}, its lead may be luck.",
    "shown": "By the score shown, it is no clear gain on {rival}.",
    "giants": "Without its {rows}, it does little or no better than {rival}.",
    "too_high": "Its predictions are too high, by {amount} on average.",
    "too_low": "Its predictions are too low, by {amount} on average.",
    "risks": "Its probabilities are inaccurate, though.",
}


def how_good(run: Analysis) -> Answer:
    model = run.chosen
    if model is None:
        headline = "Testing the first models" if run.running else "No model has a result"
        return _doubted(run) or Answer(Heading.QUALITY, "unknown", headline, _no_result(run))
    answer = _doubted(run)
    if answer is None:
        final = run.final_test if run.results.final and run.results.final.model == model else None
        judged = final or run
        answer = _with_level(judged, model, _COUNTS[run.study.task](judged, model))
        if answer.level == "good" and (doubts := [f for f in run.findings if f.doubts_score]):
            text = f"That may be too good. {doubts[0].seen}"
            answer = replace(answer, level="caution", text=text, findings=(doubts[0],))
        if run.study.follow_up:
            answer = replace(
                answer,
                text=f"{answer.text} {left_too_early(judged, model)}".strip(),
                figures=("risk_curves", *answer.figures),
            )
        if weight := run.results.recipe.weight:
            weighted = f"Counts are weighted by {quote(weight, 30)}, as for an even sample."
            answer = replace(answer, assumptions=(*answer.assumptions, weighted))
        if start := "So far: " if run.running else "Final test: " if final else "":
            answer = answer.after(start)
    return replace(answer, detail=quality_details(run, model, standing(run, model)))


def _doubted(run: Analysis) -> Answer | None:
    if not (first := run.serious[:1]):
        return None
    headline = "Do not trust this score yet"
    return Answer(Heading.QUALITY, "bad", headline, first[0].seen, findings=first)


def _no_result(run: Analysis) -> str:
    if run.running:
        return ""
    failed = [model for model in run.results.models if model.error]
    if failed:
        return f"No model could be tested. {failed[0].title} failed: {failed[0].error}"
    if run.results.state == "stopped":
        return "The run was stopped before any model had a result."
    return "Only the baseline was tested. Tick a model and run again."


def _with_level(run: Analysis, model: str, counts: Answer) -> Answer:
    """Good means well ahead of the rival. Where the lead is small or unproven, the words say so."""
    if shapeless := run.found("no_structure"):
        text = (
            "A method will cut up any data that it is given, and these slices are no clearer than "
            "that."
        )
        headline = "No sign of real groups"
        return replace(counts, level="bad", headline=headline, text=text, findings=(shapeless,))
    if run.study.task is Task.CLUSTERING or (stands := standing(run, model)) is None:
        return counts
    if not stands.beaten:
        told = run.found("no_better_than_last_value") or run.found("no_better_than_baseline")
        how = "Worse" if stands.lead == "behind" else "Not clearly better"
        return replace(
            counts,
            level="bad",
            headline=f"{how} than {stands.rival}",
            text=counts.full_text,
            findings=(told,) if told else (),
        )
    if stands.flaw and (stands.lead == "solid" or not stands.clear):
        flaw = _FLAWS[stands.flaw].format(
            rival=stands.rival,
            count=format_whole(stands.size),
            rows=run.noun.count(stands.size, "largest"),
            amount=run.money(format_number(stands.size)),
        )
        return replace(counts, level="caution", text=f"{counts.text} {flaw}")
    if stands.lead == "small":
        text = f"{counts.text} It beats {stands.rival}, but not by much."
        return replace(counts, level="caution", text=text)
    if run.found("score_decline"):
        return replace(
            counts, level="caution", text=f"{counts.text} It does worse on later {run.noun.many}."
        )
    return counts if counts.level == "caution" else replace(counts, level="good")


def _classes(run: Analysis, model: str) -> Answer:
    card, positive = run.card(model), str(run.scoring.positive)
    classes, sizes = card.predictions.classes, card.totals["actual"][0]
    occurs = positive in classes and sizes[classes.index(positive)] > 0
    one_class = np.count_nonzero(sizes) <= 2 or run.threshold(model) is not None
    if card.predictions.predicted is None or (occurs and one_class):
        return _one_class(run, model, positive)
    hits = card.totals["hits"][0]
    usual, share = run.quote_class(classes[sizes.argmax()]), sizes.max() / card.cases
    text = f"Always answering {usual} gets {per_hundred(share)}."
    if set(classes) <= set(run.scoring.order):
        steps = np.array([run.scoring.order.index(name) for name in classes])
        near = confusion_matrix(card)[np.abs(np.subtract.outer(steps, steps)) <= 1].sum()
        text = f"It is within one step for {per_hundred(near / card.cases)}. {text}"
    if hits.sum() < sizes.sum():
        worst = int(np.nanargmin(safe_divide(hits, sizes)))
        found = " of ".join(
            format_whole(card.sample.totals[k][0, worst]) for k in ("hits", "actual")
        )
        text += f" It is weakest on {run.quote_class(classes[worst])}, where it finds {found}."
    accuracy = float(hits.sum() / card.cases)
    headline = f"Right for {per_hundred(accuracy)} {run.noun.many}"
    return Answer(
        Heading.QUALITY, "unknown", headline, text, {"accuracy": accuracy}, ("confusion",)
    )


def _one_class(run: Analysis, model: str, positive: str) -> Answer:
    card, name = run.card(model), run.quote_class(positive)
    if card.predictions.predicted is None:
        text = "Choose a threshold to count its mistakes."
        ranks = f"Ranks {run.noun.many} by their score for {name}"
        answer = Answer(Heading.QUALITY, "unknown", ranks, text, figures=("gains",))
        return _led_by_ranking(run, model, answer, 0)
    if limits_rows(run) and run.new_rows:  # the limit is for that list, and not for these rows
        ranks = f"Ranks {run.noun.many} by their score for {name}"
        answer = Answer(Heading.QUALITY, "unknown", ranks, figures=("gains",))
        return _led_by_ranking(run, model, answer, 0)
    card = run.expected_card(model)
    c = card.sample.cells(positive)
    cases, flagged = float(c.tp + c.fn), float(c.tp + c.fp)
    numbers = {"found": float(c.tp), "cases": cases, "false_alarms": float(c.fp)}
    recall = float(c.tp) / cases
    where = (
        f"Of the {format_whole(cases)} {run.rows_where(positive)}, it finds {format_whole(c.tp)}"
    )
    if run.optimism(model):
        where = (
            f"Of {format_whole(cases)} new {run.rows_where(positive)}, expect it to find "
            f"{format_whole(c.tp)}"
        )
    headline = f"Finds {per_hundred(recall)} {name} {run.noun.many}"
    if flagged and limits_rows(run):  # the limit, and not the model, may be why it finds few
        weighted = card.cells(positive)
        top = format_whole(weighted.tp + weighted.fp)
        headline = f"Its top {top} hold {format_percent(recall)} of all {name} {run.noun.many}"
    answer = Answer(Heading.QUALITY, "unknown", headline, f"{where}.", numbers, ("confusion",))
    if recall < (_FEW_WITHIN_LIMIT if limits_rows(run) else _FEW_FOUND):
        answer = replace(answer, level="caution")
        at = f"On new {run.noun.many}" if run.optimism(model) else "At this threshold"
        few = f"{at} it finds only {format_whole(c.tp)} of {format_whole(cases)}."
        ranked = replace(answer, text=few, figures=("gains", "confusion"))
        if (led := _led_by_ranking(run, model, ranked, recall)) is not ranked:
            return led
    share, right = run.scoring.prevalence, card.value(MetricKey("precision_in_population"))
    if share is not None and not isnan(right):
        return replace(
            answer,
            level="caution" if right < c.tp / flagged / 2 else answer.level,
            text=f"At the real share of {format_rate(share)}, {per_hundred(right)} picks would be "
            f"right, against {per_hundred(float(c.tp) / flagged)} in this sample.",
            numbers=numbers | {"precision_in_population": right},
            assumptions=(real_share(run),),
        )
    if not flagged:
        return answer
    text = (
        f"{where}, with {pluralise(float(c.fp), 'false alarm')}. So "
        f"{per_hundred(float(c.tp) / flagged)} "
        f"picks are right; guessing gets {per_hundred(cases / card.cases)}."
    )
    return replace(answer, text=text)


def _led_by_ranking(run: Analysis, model: str, answer: Answer, found: float) -> Answer:
    """Headed by what the highest scores hold, if there are scores and that is over `found`."""
    ranking = positive_ranking(run.predictions(model), run.scoring)
    curve = ranking and run.cached(("gains", model), lambda: ranking_curve(ranking, "gains"))
    if not curve or (top := float(np.interp(_TOP_SHARE, curve.x, curve.y))) <= found:
        return answer
    name = run.quote_class(str(run.scoring.positive))
    return replace(
        answer,
        headline=f"Its top tenth holds {format_percent(top)} of all {name} {run.noun.many}",
        text=f"A random tenth holds 10%. {answer.text}".strip(),
        numbers=answer.numbers | {"found_in_top_tenth": top},
    )


def _labels(run: Analysis, model: str) -> Answer:
    card = run.card(model)
    if "hits" not in card.totals:
        text = "Its scores are not probabilities, so its mistakes cannot be counted."
        return Answer(
            Heading.QUALITY, "unknown", f"Ranks each {run.noun}'s labels", text, figures=("roc",)
        )
    hits, actual, given = (float(card.totals[key].sum()) for key in ("hits", "actual", "predicted"))
    exact = card.value(MetricKey("exact_match"))
    wrong = pluralise(given - hits, "wrong label")
    text = f"It adds {wrong}, and gets {per_hundred(exact)} {run.noun.many} wholly right"
    if BASELINE in run.tested:
        text += f"; guessing gets {per_hundred(run.card(BASELINE).value(MetricKey('exact_match')))}"
    headline = f"Finds {format_whole(hits)} of {format_whole(actual)} true labels"
    numbers = {"found": hits, "cases": actual, "exact_match": exact}
    if rare := len(run.rare_labels(model)):
        text += f". {pluralise(rare, 'label is', 'labels are')} too rare to judge"
    return Answer(Heading.QUALITY, "unknown", headline, f"{text}.", numbers, ("leaderboard",))


def _numbers(run: Analysis, model: str) -> Answer:
    card, mae = run.card(model), MetricKey("mae")
    numbers = {"mae": card.value(mae), "median_error": card.value(MetricKey("median_error"))}
    median = run.money(format_number(numbers["median_error"]))
    text = f"Half of the model's predictions of {run.target} are within {median}."
    figures = ("predicted_actual",)
    if last_value_is_rival(run):
        numbers["last_value_mae"] = rival = run.card(LAST_VALUE).value(mae)
        text = f"Repeating the last value is off by {run.money(format_number(rival))}. {text}"
        figures = ("over_time",)
    elif BASELINE in run.tested:
        numbers["baseline_mae"] = run.card(BASELINE).value(mae)
        guessing = run.money(format_number(numbers["baseline_mae"]))
        text = f"Guessing the average is off by {guessing}. {text}"
    headline = f"Off by {run.money(format_number(numbers['mae']))} on average"
    return Answer(Heading.QUALITY, "unknown", headline, text, numbers, figures)


def _clusters(run: Analysis, model: str) -> Answer:
    card = run.card(model)
    cluster = get_y_pred(card.predictions)
    count, again = len(np.unique(cluster[cluster >= 0])), stability(run, model)
    answer = Answer(
        Heading.QUALITY,
        "unknown",
        f"Sorts the {run.noun.many} into {pluralise(count, 'group')}",
        numbers={"clusters": count},
        figures=("cluster_map",),
    )
    sentences, sound = [], []
    if not isnan(again):
        sound.append(again >= STABLE)
        how = "hold" if again >= STABLE else "partly change" if again >= 0.5 else "change"
        sentences.append(f"The groups {how} when it is run again on part of the data.")
    if not run.running and (match := run.against_guessing(model)):
        sound.append(match.beaten and match.value >= SOLID_LEAD)
        how = (
            "not clearly better than"
            if not match.beaten
            else "far better than"
            if sound[-1]
            else "a little better than"
        )
        sentences.append(f"They match {run.target} {how} random groups do.")
    if noise := card.totals["noise"][0] / card.cases:
        sentences.append(f"{format_percent(noise).capitalize()} of {run.noun.many} fit no group.")
    if sound and not run.running:
        answer = replace(answer, level="good" if all(sound) else "caution")
    return replace(answer, text=" ".join(sentences))


_COUNTS: dict[Task, Callable[[Analysis, str], Answer]] = {
    Task.CLASSIFICATION: _classes,
    Task.MULTILABEL: _labels,
    Task.REGRESSION: _numbers,
    Task.CLUSTERING: _clusters,
}
