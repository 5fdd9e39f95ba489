"""The result in a few plain sentences."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from math import isinf, isnan

import numpy as np

from foldwise_core.analysis.leaderboard import Standings
from foldwise_core.checks.results import overfit
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE
from foldwise_core.scoring import threshold
from foldwise_core.scoring.format_scores import (
    amount,
    catches,
    metric_title,
    percent,
    score_text,
    sum_text,
    whole,
)
from foldwise_core.scoring.metrics import METRICS, Score
from foldwise_core.scoring.sufficient_stats import predicted_of, ratio
from foldwise_core.wording import counted, listed, quoted

_ROOM = 470  # characters: about three lines of the banner

MORE_DATA = {
    "helps": "more data would probably help",
    "unclear": "it is unclear whether more data would help",
    "level": "more data is unlikely to help much",
}


@dataclass(frozen=True)
class Verdict:
    warnings: tuple[str, ...]  # unresolved serious findings, which come before any score
    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        return " ".join((*self.warnings, *self.sentences))


def verdict(s: Standings, findings: Sequence[Finding]) -> Verdict:
    warnings = tuple(dict.fromkeys(f.seen for f in findings if f.level == "serious"))
    model, codes = s.chosen, {finding.code for finding in findings}
    if model is None:
        return Verdict(warnings, (_no_result(s),))
    doing = _DOING[s.results.recipe.task](s, model)
    if s.running:
        sentences = [f"So far, {s.title(model)} has {s.headline(model)}.", doing]
    else:
        stopped = "The run was stopped, so this rests on the part that finished."
        sentences = [
            stopped if s.results.state == "stopped" else "",
            _final_test(s),
            _opening(s, model, codes, trusted=not warnings),
            doing,
            _cost(s, model),
            _standing(s, model),
            _learning(s, model),
        ]
        meaning = _meaning(s, model)
        if len(" ".join([*sentences, meaning])) <= _ROOM:
            sentences.insert(3, meaning)
    return Verdict(warnings, tuple(filter(None, sentences)))


def _no_result(s: Standings) -> str:
    if s.running:
        return "The first results are on their way."
    failed = [model for model in s.results.models if model.error]
    if failed:
        return f"No model could be tested. {failed[0].title} failed: {failed[0].error}"
    if s.results.state == "stopped":
        return "The run was stopped before any model had a result."
    return "Only the baseline was tested. Tick a model and run again."


def _opening(s: Standings, model: str, codes: Collection[str], trusted: bool) -> str:
    title, headline = s.title(model), s.headline(model)
    if isnan(s.value(model)):
        return f"{s.score_title} is undefined for {title}. {s.card(model).note(s.score)}"
    if s.picking and model == s.best:
        tried, corrected = s.picking
        shown = score_text(s.score, corrected)
        same = shown == score_text(s.score, s.value(model))
        headline += f", {'the same' if same else 'or ' + shown} once corrected for picking"
        headline += f" the best of {tried}"
    alone = len(s.entrants) == 1
    if "no_structure" in codes:
        return f"There is no sign of real groups in this data. {title} has {headline}."
    if "no_better_than_baseline" in codes:
        test = s.against_guessing(model)
        how = "does worse" if test and test.high < test.chance else "is not clearly better"
        others = ", though it scores best" if not alone and model == s.ranked[0] else ""
        return f"{title} {how} than guessing{others}: {headline}."
    if alone or model != s.best:
        return f"{title} has {headline}."
    return f"Use {title}: {headline}." if trusted else f"As it stands, {title} leads: {headline}."


def _meaning(s: Standings, model: str) -> str:
    """The headline score in words, for a reader who has never met it."""
    score, metric = s.score, METRICS[s.score.metric]
    if isnan(s.value(model)):
        return ""
    if score.metric == "roc_auc" and score.label is not None:
        above = f"a row that is {quoted(score.label, 20)} above one that is not"
        return f"That is, {percent(s.value(model))} of the time it ranks {above}."
    words = metric.explanation.split(". ")[0].rstrip(".")
    return f"{metric_title(score.metric, s.judging)} is {words[0].lower()}{words[1:]}."


def _final_test(s: Standings) -> str:
    final, card, shown = s.results.final, s.final_card, s.final_score
    if final is None or card is None:
        return ""
    title = next((m.title for m in s.results.models if m.name == final.model), final.model)
    return (
        f"In the final test, on {counted(card.cases, 'sealed row')}, {title} has {s.score_title} "
        f"{shown}. That set is now spent, and another test needs new data. All that follows is "
        "from the other rows."
    )


def _classes(s: Standings, model: str) -> str:
    card, positive = s.card(model), str(s.judging.positive)
    if card.predictions.predicted is None:
        return "Choose a threshold to see what it catches and misses."
    sizes, at = card.totals["actual"][0], s.threshold(model)
    if at is not None and isinf(at):
        return f"Under this rule it is best to flag none of the {s.rows_where(positive)}."
    occurring = [name for name, size in zip(card.predictions.classes, sizes, strict=True) if size]
    if positive in occurring and (at is not None or len(occurring) <= 2):
        start = "It" if at is None else f"At a threshold of {amount(at)}{_rule(s)}, it"
        return f"{start} {catches(card.cells(positive), s.rows_where(positive))}."
    hits = card.totals["hits"][0]
    right = f"It gets {whole(hits.sum())} of {counted(card.cases, 'row')} right"
    if hits.sum() == sizes.sum():
        return f"{right}."
    worst = int(np.nanargmin(ratio(hits, sizes)))
    return (
        f"{right}, and is weakest on {quoted(card.predictions.classes[worst], 30)}, where it finds "
        f"{whole(hits[worst])} of {whole(sizes[worst])}."
    )


def _rule(s: Standings) -> str:
    judging = s.judging
    return {
        "cost": " (lowest cost)",
        "recall": f" (for recall of {judging.level:.0%})",
        "fbeta": f" (best F{judging.beta:g})",
        "top": f" (top {counted(judging.level, 'row')})",
    }.get(judging.rule, "")


def _cost(s: Standings, model: str) -> str:
    judging, card = s.judging, s.card(model)
    priced = judging.rule == "cost" or (judging.miss_cost, judging.alarm_cost) != (1, 1)
    if not priced or "hits" not in card.totals or judging.positive not in card.predictions.classes:
        return ""
    c = card.cells(str(judging.positive))
    plain = {"none": (c.tp + c.fn) * judging.miss_cost, "all": (c.fp + c.tn) * judging.alarm_cost}
    way = min(plain, key=lambda name: float(plain[name]))
    total = threshold.cost(c, judging)
    costs = f"That costs {sum_text(total)}, against {sum_text(plain[way])} for flagging {way}"
    return f"{costs}, so it does not pay." if total > plain[way] else f"{costs}."


def _labels(s: Standings, model: str) -> str:
    totals, rare = s.card(model).totals, len(s.rare_labels(model))
    too_rare = f"{counted(rare, 'label is', 'labels are')} too rare to judge" if rare else ""
    if "hits" not in totals:
        return too_rare and f"{too_rare}."
    hits, actual, predicted = (totals[name].sum() for name in ("hits", "actual", "predicted"))
    return (
        f"It finds {whole(hits)} of the {whole(actual)} labels that rows have, adds "
        f"{counted(predicted - hits, 'wrong one')}, and gets "
        f"{percent(s.card(model).value(Score('exact_match')))} of rows wholly right"
        f"{too_rare and '; ' + too_rare}."
    )


def _numbers(s: Standings, model: str) -> str:
    card, mae = s.card(model), Score("mae")
    off = f"Its predictions of {s.target} are off by {amount(card.value(mae))} on average"
    if BASELINE in s.tested and model != BASELINE:
        off += f", against {amount(s.card(BASELINE).value(mae))} for guessing the average"
    return f"{off}; half are within {amount(card.value(Score('median_error')))}."


def _clusters(s: Standings, model: str) -> str:
    card = s.card(model)
    cluster, noise = predicted_of(card.predictions), card.totals["noise"][0] / card.cases
    found = f"It finds {counted(len(np.unique(cluster[cluster >= 0])), 'cluster')}"
    if card.predictions.actual is not None:
        found += f" for the {counted(len(card.predictions.classes), 'known group')} of {s.target}"
    if noise:
        found += f" and leaves out {percent(noise)} of rows as noise"
    stability = card.value(Score("stability"))
    if isnan(stability):
        return f"{found}."
    again = "come back" if stability >= 0.8 else "partly change" if stability >= 0.5 else "change"
    return (
        f"{found}. They {again} when it is given only part of the rows (stability {stability:.2f})."
    )


_DOING: dict[str, Callable[[Standings, str], str]] = {
    "classification": _classes,
    "multilabel": _labels,
    "regression": _numbers,
    "clustering": _clusters,
}


def _standing(s: Standings, model: str) -> str:
    better: list[str] = []
    worse: list[str] = []
    close: list[str] = []
    for pair in s.pairs:
        if model in (pair.model_a, pair.model_b) and BASELINE not in (pair.model_a, pair.model_b):
            other = s.title(pair.model_b if pair.model_a == model else pair.model_a)
            (close if not pair.clear else worse if pair.model_a == model else better).append(other)
    guessing, parts = s.against_guessing(model), []
    if guessing and guessing.beaten:
        parts.append("it clearly beats guessing")
    on_this = "trained on your data" if s.training_card(model) else "on these rows"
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
    return f"{listed(titles, 3)} {'is' if len(titles) == 1 else 'are'}"


def _sentence(text: str) -> str:
    return text and f"{text[0].upper()}{text[1:]}."


def _learning(s: Standings, model: str) -> str:
    parts = []
    if found := overfit(s, model):
        score, seen, _ = found
        name = "" if score == s.score else f"{s.title_of(score)} "
        parts.append(f"it overfits ({name}{score_text(score, seen, 2)} on its training rows)")
    elif s.training_card(model) is not None:
        parts.append("it shows no clear overfitting")
    if outlook := s.outlook(model):
        parts.append(MORE_DATA[outlook])
    return _sentence(", and ".join(parts))
