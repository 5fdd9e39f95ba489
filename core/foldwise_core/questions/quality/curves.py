"""ROC and precision-recall, for all models or for one model's classes."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from foldwise_core.analysis.leaderboard import Leaderboard
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    make_control,
    model_series,
    offered_controls,
    stack_series,
    threshold_handle,
    viewed_model,
)
from foldwise_core.scoring import curves
from foldwise_core.scoring.curves import Curve
from foldwise_core.scoring.format_scores import format_rate, format_score, shorten
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.ranking import MICRO
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.tasks import Task
from foldwise_core.wording import quote

UNIT = (0.0, 1.0)
_MOST_NAMED = 6  # classes in a legend
_MOST_CLASSES = 100
_VISIBLE_GAP = 0.03  # between the dot and the line


@dataclass(frozen=True)
class _Kind:
    key: str
    title: str
    metric: str
    x: Axis
    y: Axis
    reading: str


_ROC = _Kind(
    "roc",
    "ROC curve",
    "roc_auc",
    Axis("false positive rate", "False alarm rate", UNIT),
    Axis("true positive rate", "Share found (recall)", UNIT),
    "Nearer the top left is better. The legend gives the area (AUC).",
)
_PRECISION_RECALL = _Kind(
    "precision_recall",
    "Precision-recall curve",
    "average_precision",
    Axis("recall", "Share found (recall)", UNIT),
    Axis("precision", "Precision", UNIT),
    "Nearer the top right is better. The legend gives the average precision.",
)


def _curve(run: Leaderboard, model: str, score: MetricKey, kind: str) -> Curve | None:
    def make() -> Curve | None:
        card = run.card(model)
        classes = card.predictions.classes
        if card.lacks(score):
            return None
        if score.average == "macro":
            each = [_curve(run, model, replace(score, average="", label=c), kind) for c in classes]
            found = [curve for curve in each if curve is not None]
            return replace(curves.mean_curve(found), low=None, high=None) if found else None
        index = MICRO if score.average else classes.index(str(score.label))
        return curves.class_curve(card, index, kind, thresholds=score.label == run.scoring.positive)

    return run.cached(("curve", model, score, kind), make)


def _columns(kind: _Kind, curve: Curve, band: bool) -> dict[str, object]:
    columns: dict[str, object] = {kind.x.column: curve.x, kind.y.column: curve.y}
    if band and curve.low is not None:
        columns |= {"low": curve.low, "high": curve.high}
    if curve.threshold is not None:
        # The first point flags nothing: any threshold above the highest score.
        top = np.nextafter(curve.threshold[np.isfinite(curve.threshold)].max(), np.inf)
        columns["threshold"] = np.minimum(curve.threshold, top)
    return columns


def _ranking_figure(run: Leaderboard, view: View, kind: _Kind) -> Figure:
    model, card = viewed_model(run, view)
    positive = str(run.scoring.positive)
    choices = {"class": f"Models: {shorten(positive)}"}
    if not run.two_classes:
        averages = {"macro": "Models: macro average", "micro": "Models: micro average"}
        first = choices if run.scoring.average == "class" else averages
        each = "Each label" if card.predictions.task == Task.MULTILABEL else "Each class"
        choices = first | averages | choices | {"classes": each}
    shown = make_control(view, "curves", "Show", choices)
    if shown.chosen == "classes":
        lines = _class_lines(run, model, kind)
        about, by = f"{run.title(model)}, each class against the rest", "class"
        score = MetricKey(kind.metric, "macro")
    else:
        by_class = shown.chosen == "class"
        score = (
            MetricKey(kind.metric, label=positive)
            if by_class
            else MetricKey(kind.metric, shown.chosen)
        )
        run.for_each(lambda name: _curve(run, name, score, kind.key), run.candidates)  # cached
        lines = [(model_series(run, name, model), name, score) for name in run.candidates]
        about, by = (
            f"{run.target} is {quote(positive)}" if by_class else choices[shown.chosen],
            "model",
        )
        about = about.removeprefix("Models: ")
    series, pieces = [], {}
    for line, name, its_score in lines:
        if (curve := _curve(run, name, its_score, kind.key)) is not None:
            value = format_score(its_score, run.card(name).value(its_score))
            legend = line.legend and f"{line.legend} {value}"
            series.append(replace(line, legend=legend, steps=curve.steps))
            pieces[line.name] = _columns(kind, curve, band=line.strong)
    if not series:
        raise Undrawable(
            card.note(score) or "Waiting for a model's scores.", offered_controls(shown)
        )
    table = stack_series(by, pieces)
    banded, draggable = "low" in table, shown.chosen == "class" and model in pieces
    point = _operating_point(kind, run.plain_card(model), positive) if draggable else None
    astray = point and len(card.folds) > 1 and _lies_off(point, _curve(run, model, score, kind.key))
    return Figure(
        kind.key,
        "lines",
        f"{kind.title}: {about}",
        table,
        caption=kind.reading
        + (of_sample(run) if kind is _PRECISION_RECALL else "")
        + (" The band is the spread over folds." if banded else "")
        + (" The dot counts all folds together, and the line averages them." if astray else "")
        + (" Each thin line is one class." if any(line.faint for line in series) else ""),
        x=kind.x,
        y=kind.y,
        low=("low" if banded else ""),
        high=("high" if banded else ""),
        by=by,
        series=tuple(series),
        guides=_chance(kind, card, score) if by == "model" or kind is _ROC else (),
        hover=tuple(c for c in (by, kind.x.column, kind.y.column, "threshold") if c in table),
        controls=offered_controls(shown),
        threshold=threshold_handle(run, model) if draggable else None,
        operating_point=point,
        undecided=draggable and run.predictions(model).predicted is None,
    )


def _operating_point(kind: _Kind, card: Scorecard, label: str) -> tuple[float, float] | None:
    """The confusion matrix's rates. They pool the folds, so they can lie off the mean curve."""
    if card.predictions.predicted is None:
        return None
    tp, fp, fn, tn = map(float, card.cells(label))
    if kind is _ROC:
        return fp / (fp + tn), tp / (tp + fn)
    return (tp / (tp + fn), tp / (tp + fp)) if tp + fp else None


def _lies_off(point: tuple[float, float], curve: Curve | None) -> bool:
    if curve is None:
        return False
    (x, y), along = point, np.linspace(0, 1, 201)
    xs, ys = np.r_[curve.x, along], np.r_[curve.y, np.interp(along, curve.x, curve.y)]
    return bool(np.hypot(xs - x, ys - y).min() > _VISIBLE_GAP)


def of_sample(run: Leaderboard) -> str:
    share = run.scoring.prevalence
    if share is not None and run.scoring.heed_real_share:
        return f" This is at the real share of {format_rate(share)}."
    sampled = share is not None or run.scoring.balancing == "sampled"
    return " This is at the sample's mix of classes." if sampled else ""


def _class_lines(run: Leaderboard, model: str, kind: _Kind) -> list[tuple[Series, str, MetricKey]]:
    card = run.card(model)
    classes = card.predictions.classes
    largest = np.sort(np.argsort(-card.totals["actual"][0], kind="stable")[:_MOST_CLASSES])
    lines = []
    for index in largest.tolist():
        label = classes[index]
        named = len(classes) <= _MOST_NAMED or label == run.scoring.positive
        line = Series(label, (shorten(label) if named else ""), index, faint=not named)
        lines.append((line, model, MetricKey(kind.metric, label=label)))
    for dash, average in enumerate(("macro", "micro"), start=1):
        name = f"{average.title()} average"
        line = Series(name, name, NEUTRAL, dash, strong=average == "macro")
        lines.append((line, model, MetricKey(kind.metric, average)))
    return lines


def _chance(kind: _Kind, card: Scorecard, score: MetricKey) -> tuple[Guide, ...]:
    if kind is _ROC:
        return (Guide("Guessing", 0, 1),)
    classes, shares = card.predictions.classes, card.totals["actual"][0] / card.cases
    if score.label is not None:
        return (Guide("Guessing", shares[classes.index(score.label)]),) * (score.label in classes)
    return (Guide("Guessing", shares[shares > 0].mean()),)


def roc(run: Leaderboard, view: View) -> Figure:
    return _ranking_figure(run, view, _ROC)


def precision_recall(run: Leaderboard, view: View) -> Figure:
    return _ranking_figure(run, view, _PRECISION_RECALL)
