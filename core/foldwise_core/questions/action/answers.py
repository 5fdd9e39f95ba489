"""What should I do? How many rows to act on, which to automate, and how far off a number may be."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.scored_run import FEWEST_TO_JUDGE
from foldwise_core.answer import Answer, AnswerLevel, Heading
from foldwise_core.questions.action.decision import (
    automation,
    cost_and_rival,
    flagged_counts,
    profit_model,
    range_shortfall,
)
from foldwise_core.questions.action.format_money import format_given
from foldwise_core.questions.action.new_rows import list_picks
from foldwise_core.questions.action.prediction_intervals import prediction_interval
from foldwise_core.questions.conditions import limits_rows
from foldwise_core.questions.phrases import per_hundred
from foldwise_core.scoring.format_scores import (
    format_number,
    format_percent,
    format_rate,
    format_total,
    format_whole,
)
from foldwise_core.scoring.intervals import interval_over_rows
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.scoring.primary_metric import lacks_real_share
from foldwise_core.scoring.thresholds.amounts import Amounts

Answers = Callable[[Analysis], Iterable[Answer]]


def unless_doubted(answers: Answers) -> Answers:
    """While a serious finding stands, no advice that rests on the score may sound reliable."""

    def make(run: Analysis) -> Iterator[Answer]:
        doubted, declines = run.serious, run.found("score_decline")
        for answer in answers(run):
            if doubted and answer.numbers:
                answer = replace(
                    answer.after("Not to be trusted yet: "), level="bad", decision=None
                )
            elif declines and answer.level == "good" and answer.text:
                worse = f"The model does worse on later {run.noun.many}"
                text = f"{answer.text} {worse}, so this may not hold."
                answer = replace(answer, level="caution", text=text)
            yield answer

    return make


def limited_list(run: Analysis) -> Iterator[Answer]:
    """What a set number of rows holds, where nothing has been priced."""
    model = run.model
    c = flagged_counts(run, model)
    if c is None or not limits_rows(run) or Amounts.of(run.scoring).priced or not c.tp + c.fp:
        return
    if list_picks(run):  # its figures lead
        return
    rows, share = float(c.tp + c.fp), float((c.tp + c.fn) / sum(c))
    card, right = run.card(model), MetricKey("precision", label=run.scoring.positive)
    right = right if card.sample is card else MetricKey("precision_in_population")
    clear = interval_over_rows(card, right)[0] > share
    name = run.quote_class(run.scoring.positive)
    yield Answer(
        question=Heading.ACTION,
        level="good" if clear else "caution",
        headline=f"Of the top {run.noun.count(rows)}, {format_whole(c.tp)} are {name}",
        text=f"As many picked at random would hold {format_whole(rows * share)}"
        + ("." if clear else ", so the model is no clear gain."),
        numbers={"rows": rows, "found": float(c.tp), "found_at_random": rows * share},
        figures=("gains",),
    )


def cost_of_mistakes(run: Analysis) -> Iterator[Answer]:
    if (costs := cost_and_rival(run, run.model)) is None:
        return
    (total, rival, way), scoring = costs, run.scoring
    level: AnswerLevel = "good" if total < 0.9 * rival else "caution" if total <= rival else "bad"
    ending = {"good": "", "caution": ", so it saves little", "bad": ", so the model does not pay"}
    yield Answer(
        question=Heading.ACTION,
        level=level,
        headline=f"Its mistakes cost {run.money(format_total(total))}",
        text=f"That is against {run.money(format_total(rival))} for {way}{ending[level]}.",
        numbers={"cost": total, "cost_without_model": rival},
        figures=("threshold",),
        assumptions=(
            f"A miss costs {format_given(run, scoring.miss_cost)}, and a false alarm "
            f"{format_given(run, scoring.alarm_cost)}.",
        ),
    )


def sure_rows(run: Analysis) -> Iterator[Answer]:
    if (made := automation(run, run.model)) is None:
        return
    wanted = format_rate(made.wanted)
    answer = Answer(
        question=Heading.ACTION,
        level="caution",
        headline=f"Have a person decide every {run.noun}",
        text=f"The tested {run.noun.many} do not show that even the model's surest are right "
        f"{wanted} of the time.",
        numbers={"wanted_accuracy": made.wanted, "share_decided": made.decided / made.rows},
        figures=("sure_rows",),
        assumptions=(f"Automatic decisions must be right {wanted} of the time.",),
    )
    if not made.decided:
        yield answer
        return
    share, short = made.decided / made.rows, made.accuracy < made.wanted
    rest = made.rows - made.decided
    text = f"Of those, {made.accuracy:.1%} are right ({made.low:.1%} to {made.high:.1%})"
    text += ", which is short of what you want." if short else "."
    if rest >= 0.5:
        text += (
            f" Send the least sure {format_whole(rest)} of {format_whole(made.rows)} to a person."
        )
    twice_the_errors = made.low < 1 - 2 * (1 - made.wanted)
    yield replace(
        answer,
        level="caution" if short or twice_the_errors else "good",
        headline=f"Decide {format_percent(share)} of {run.noun.many} automatically",
        text=text,
        numbers=answer.numbers | {"accuracy": made.accuracy, "low": made.low, "high": made.high},
    )


def ask_for_amounts(run: Analysis) -> Iterator[Answer]:
    profits = profit_model(run, run.model)
    if profits is None or Amounts.of(run.scoring).priced:
        return
    if lacks_real_share(run.study):
        yield Answer(
            question=Heading.ACTION,
            level="caution",
            headline=f"How common is {run.quote_class(run.scoring.positive)} really?",
            text="It is exactly half of this file, as if the classes were sampled so. A profit "
            "hangs on the real share, so there is none until you give it.",
            figures=("profit",),
            in_brief=False,
        )
        return
    if run.serious:
        yield Answer(
            question=Heading.ACTION,
            level="bad",
            headline="Deal with the serious problem first",
            text="The figures on this page rest on a score that cannot be trusted yet: see Can I "
            "trust it?",
            in_brief=False,
        )
        return
    name, ranked = run.quote_class(run.scoring.positive), profits.ranked
    top = float(ranked.hits_in_top(ranked.rows / 10)) / (ranked.rows / 10)
    yield Answer(
        question=Heading.ACTION,
        level="unknown",
        headline=f"Say what it is worth to act on {name} {run.noun.many}",
        text=f"Of the tenth that the model ranks highest, {per_hundred(top)} are {name}, against "
        f"{per_hundred(ranked.hits / ranked.rows)} of all {run.noun.many}. Give a cost and a "
        "value, to see how many to act on.",
        figures=("profit",),
        in_brief=False,
    )


def least_sure_label(run: Analysis) -> Iterator[Answer]:
    """Of the labels that are given often enough to judge, the one that is most often wrong."""
    card = run.card(run.model)
    if "hits" not in card.totals:
        return
    hits, given = (card.totals[key][0] for key in ("hits", "predicted"))
    judged = np.flatnonzero(given >= FEWEST_TO_JUDGE)
    if len(judged) < 2 or not (given - hits)[judged].any():
        return
    worst = judged[(hits[judged] / given[judged]).argmin()]
    yield Answer(
        question=Heading.ACTION,
        level="unknown",
        headline=f"Check {run.quote_class(card.predictions.classes[worst])} first",
        text=f"Where the model gives that label, it is right for {format_whole(hits[worst])} of "
        f"{run.noun.count(given[worst])}. Of all the labels that it gives, "
        f"{per_hundred(hits.sum() / given.sum())} are right.",
        numbers={"right": float(hits[worst]), "given": float(given[worst])},
        figures=("label_scores",),
    )


def range_of_numbers(run: Analysis) -> Iterator[Answer]:
    tested = run.tested[run.model]
    usual = np.quantile(get_y_pred(tested), [0.5, 0.9], method="nearest")
    if tested.design.is_counted or (ends := prediction_interval(tested, usual)) is None:
        return
    (middle, large), (low, large_low), (high, large_high) = (
        [run.money(format_number(value)) for value in values] for values in (usual, *ends)
    )
    text = "The actual value lies in that range nine times in ten, so plan with the range."
    if (held := range_shortfall(run, run.model)) is not None:
        text = (
            f"Such ranges are meant to hold nine values in ten, but on later {run.noun.many} they "
            f"held only {per_hundred(held)}. Allow for more."
        )
    if large != middle:
        text += f" A prediction of {large} means {large_low} to {large_high}."
    yield Answer(
        question=Heading.ACTION,
        level="unknown" if held is None else "caution",
        headline=f"A prediction of {middle} means {low} to {high}",
        text=text,
        numbers={"predicted": float(usual[0]), "low": float(ends[0][0]), "high": float(ends[1][0])},
        figures=("predicted_actual",),
    )
