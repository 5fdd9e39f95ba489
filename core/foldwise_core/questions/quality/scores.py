"""Tables of scores: every metric of one model."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import Figure, View
from foldwise_core.questions.drawing import (
    make_control,
    offered_controls,
    unused_name,
    viewed_model,
)
from foldwise_core.questions.phrases import explain_metric
from foldwise_core.scoring.format_scores import AVERAGES, format_percent, metric_title
from foldwise_core.scoring.metrics.catalogue import METRICS, MetricKey, metric_keys
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.wording import quote


def class_scores(run: Leaderboard, view: View) -> Figure:
    model, card = viewed_model(run, view)
    choices = {"classes": "By class"} if run.study.task.has_classes else {}
    shown = make_control(view, "scores", "Show", choices | {"overall": "Overall, with intervals"})
    by_class = shown.chosen == "classes"
    table, tips = _by_class(run, model) if by_class else (_overall(run, model), {})
    overall = "Low and high are the ends of the 95% interval."
    if noise := card.totals.get("noise", np.zeros(1))[0]:
        overall += f" The {format_percent(noise / card.cases)} of rows that are noise are left out."
    return Figure(
        "class_scores",
        "table",
        f"{'Scores by class' if by_class else 'All scores'}: {run.title(model)}",
        table,
        caption=why_averages_differ(run, card) if by_class else overall,
        tips=tips,
        controls=offered_controls(shown),
    )


def _by_class(run: Leaderboard, model: str) -> tuple[pd.DataFrame, dict[str, str]]:
    card = run.card(model)
    classes, sizes = card.predictions.classes, card.sample.totals["actual"][0]
    averages = [unused_name(f"Average: {AVERAGES[a]}", classes) for a in card.averages]
    # The averages come first, where they stay in view however many classes follow.
    columns: dict[str, object] = {
        "Class": [*averages, *classes],
        "Rows": np.rint([card.cases] * len(averages) + sizes.tolist()).astype(np.int64),
    }
    tips = {}
    for key in metric_keys(run.study.task):
        if METRICS[key].by_class:
            scores = [MetricKey(key, a) for a in card.averages] + [
                MetricKey(key, label=c) for c in classes
            ]
            if not all(card.lacks(score) for score in scores):
                title = metric_title(key, run.scoring)
                columns[title] = [card.value(score) for score in scores]
                tips[title] = explain_metric(
                    MetricKey(key, label=run.scoring.positive), card, run.title(model)
                )
                notes = {card.note(x): 0 for x in scores if np.isnan(card.value(x))}
                tips[title] += "".join(f" Where it is blank: {note}" for note in notes)
    return pd.DataFrame(columns), tips


def _overall(run: Leaderboard, model: str) -> pd.DataFrame:
    card = run.card(model)
    wanted = [x for x in card.scores() if x.label in (None, run.scoring.positive)]
    rows = [
        (
            run.title_of(score),
            card.value(score),
            *run.interval(model, score),
            card.note(score) or METRICS[score.metric].explanation,
        )
        for score in sorted(wanted, key=lambda x: (bool(card.lacks(x)), METRICS[x.metric].by_class))
    ]
    return pd.DataFrame(rows, columns=["Score", "Value", "Low", "High", "Meaning"])


def why_averages_differ(run: Leaderboard, card: Scorecard) -> str:
    key = "f1" if card.predictions.predicted is not None else "average_precision"
    macro, micro = (card.value(MetricKey(key, average)) for average in ("macro", "micro"))
    rule = "Macro counts each class equally; micro and weighted count each row equally."
    if np.isnan(macro + micro):
        return rule
    title = metric_title(key, run.scoring)
    if abs(macro - micro) < 0.01:
        return f"{rule} Here they agree on {title}."
    classes, sizes = card.predictions.classes, card.totals["actual"][0]
    values = np.array([card.value(MetricKey(key, label=label)) for label in classes])
    # Of the classes that macro counts for more than their size, the one that pulls it hardest.
    extra_weight = (sizes > 0) / np.count_nonzero(sizes) - sizes / sizes.sum()
    pull = np.nan_to_num((values - micro) * np.maximum(extra_weight, 1e-9)) * np.sign(macro - micro)
    at = int(pull.argmax())
    return (
        f"{rule} Macro {title} is {'lower' if macro < micro else 'higher'} because "
        f"{quote(classes[at], 24)}, with {format_percent(sizes[at] / card.cases)} of rows, scores "
        f"{values[at]:.2f}."
    )
