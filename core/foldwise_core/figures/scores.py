"""Tables of scores: every metric of one model, and every pair of models."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.checks.last_value import beats_last_value
from foldwise_core.figure import Figure, View
from foldwise_core.figures.common import (
    Undrawable,
    make_control,
    offered_controls,
    unused_name,
    viewed_model,
)
from foldwise_core.recipe import BASELINE, LAST_VALUE
from foldwise_core.scoring.comparison import Comparison
from foldwise_core.scoring.format_scores import (
    AVERAGES,
    explain_metric,
    format_percent,
    metric_title,
)
from foldwise_core.scoring.metrics import METRICS, MetricKey, metric_keys
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.wording import quote

_PLANNED = "Clear by its own test"
_TINIEST = 1e-300  # a p-value that underflows is still not 0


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
    classes, sizes = card.predictions.classes, card.totals["actual"][0]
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


def _rank_alike(a: MetricKey, b: MetricKey) -> bool:
    return a == b or {a.metric, b.metric} <= {"r2", "rmse", "mse"}


def _reading(run: Leaderboard, pair: Comparison) -> str:
    """The verdict rests on one planned test against each baseline, so the table says so too."""
    if pair.clear:
        return "Clear"
    if pair.model_b == LAST_VALUE and beats_last_value(run, pair.model_a):
        return _PLANNED
    guessing = run.against_guessing(pair.model_a) if pair.model_b == BASELINE else None
    if guessing and guessing.beaten and _rank_alike(guessing.score, run.score):
        return _PLANNED
    return "Not tested" if np.isnan(pair.p_value) else "Too close to call"


def comparisons(run: Leaderboard, view: View) -> Figure:
    if not run.pairs:
        waiting = "Models are compared when the run has ended."
        raise Undrawable(waiting if run.running else "It takes two models with a score to compare.")
    rows = [
        (
            *(run.title(pair.model_a), run.title(pair.model_b), abs(pair.difference)),
            _reading(run, pair),
            max(pair.p_adjusted, _TINIEST),
        )
        for pair in run.pairs
    ]
    methods = " and ".join(dict.fromkeys(pair.method for pair in run.pairs))
    folds = max(len(run.card(name).folds) for name in run.ranked)
    few = f" With only {folds} folds, even a large gap may be too close to call."
    return Figure(
        "comparisons",
        "table",
        f"Which gaps in {run.score_title} are clear",
        pd.DataFrame(rows, columns=["Ahead", "Behind", "Gap", "Verdict", "p"]),
        caption=f"A gap is clear when luck would rarely give it (p under 0.05). Test: {methods}, "
        f"with Holm's adjustment.{few if 1 < folds < 5 else ''}",
        tips={
            "Gap": f"The difference in {run.score_title}.",
            "Verdict": "Beating a baseline also has a test of its own, which needs no adjustment "
            "for the number of pairs.",
            "p": "How often luck alone would give so large a gap in any of these pairs.",
        },
    )
