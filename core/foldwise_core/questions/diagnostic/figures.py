"""The tables of a diagnostic test: one cut-off, each marker, other cut-offs and other shares."""

from __future__ import annotations

from math import isnan

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import Figure, View
from foldwise_core.format_values import UNDEFINED, format_amount
from foldwise_core.questions.diagnostic.cut_off import (
    CutOff,
    Measure,
    cut_off_of,
    describe_cut_off,
    falls_with_class,
    has_cut_off,
)
from foldwise_core.questions.drawing import Undrawable, viewed_model
from foldwise_core.questions.phrases import typed_threshold
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.format_scores import (
    format_rate,
    format_whole,
)
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.scoring.thresholds.rules import apply_threshold, counts_at, positive_ranking

_MOST_LISTED = 2_000  # cut-offs of a model in the CSV file
_SHARES = (0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
_MEASURES = {
    "recall": ("Sensitivity", "cases found"),
    "specificity": ("Specificity", "others cleared"),
    "precision": ("PPV", "flags that are right"),
    "npv": ("NPV", "all-clears that are right"),
    "lr_positive": ("LR+", "a flag multiplies the odds by"),
    "lr_negative": ("LR−", "an all-clear multiplies them by"),
}
_IN_POPULATION = {"precision_in_population": "PPV", "npv_in_population": "NPV"}
_TIPS = {
    "Sensitivity": "The share of the class looked for that is flagged (recall).",
    "Specificity": "The share of the other rows that is not flagged.",
    "PPV": "Positive predictive value: the share of flags that are right (precision).",
    "NPV": "Negative predictive value: the share of unflagged rows that are rightly left.",
    "LR+": METRICS["lr_positive"].explanation,
    "LR−": METRICS["lr_negative"].explanation,
}


def _format(metric: str, value: float) -> str:
    if isnan(value):
        return UNDEFINED
    return (
        format_amount(value, 2 + (value >= 1)) if metric.startswith("lr_") else format_rate(value)
    )


def format_ends(metric: str, found: Measure) -> str:
    low, high = _format(metric, found.low), _format(metric, found.high)
    return "" if isnan(found.low) else f"over {low}" if found.high == np.inf else f"{low} to {high}"


def _cell(cut: CutOff, metric: str) -> str:
    """'63% (48% to 76%)'."""
    found = cut.measure(metric)
    ends = format_ends(metric, found)
    return _format(metric, found.value) + (f" ({ends})" if ends else "")


def _viewed(run: Analysis, view: View) -> tuple[str, CutOff]:
    model, _ = viewed_model(run, view)
    if run.running:
        raise Undrawable("The cut-off is judged when the run has ended.")
    if (cut := cut_off_of(run, model)) is None:
        raise Undrawable("A cut-off needs a score, and rows of both outcomes.")
    return model, cut


def _picking(cut: CutOff) -> str:
    return " The intervals allow for the cut-off being chosen on these rows." if cut.picked else ""


def cut_off_ends(run: Analysis, model: str, cut: CutOff) -> str:
    sign = -1 if falls_with_class(run, model) else 1
    ends = sorted(sign * end for end in cut.ends)
    return "" if not np.isfinite(ends).all() else " to ".join(format_amount(end, 3) for end in ends)


def cut_off(run: Analysis, view: View) -> Figure:
    model, cut = _viewed(run, view)
    titles = {key: f"{name} ({meaning})" for key, (name, meaning) in _MEASURES.items()}
    if share := run.scoring.prevalence:
        titles |= {key: f"{_MEASURES[key][0]} in this sample" for key in ("precision", "npv")}
        titles |= {
            k: f"{name} at a real share of {format_rate(share)}"
            for k, name in _IN_POPULATION.items()
        }
    rows = [("Cut-off", describe_cut_off(run, model), cut_off_ends(run, model, cut), "")]
    for metric, title in titles.items():
        found = cut.measure(metric)
        value, expected = (_format(metric, x) for x in (found.value, found.expected))
        rows.append((title, value, format_ends(metric, found), expected))
    table = pd.DataFrame(rows, columns=["Measure", "These rows", "95% interval", "New rows"])
    tp, fp, fn, tn = map(format_whole, cut.counts)
    return Figure(
        key="cut_off",
        shape="table",
        title=f"{run.title(model)} as a test for {run.quote_class(run.scoring.positive)}",
        table=table if cut.picked else table.drop(columns="New rows"),
        caption=f"Found {tp}, missed {fn}, false alarms {fp}, rightly cleared {tn}.{_picking(cut)}",
        tips={"New rows": "What to expect, without the luck of a cut-off that suits these rows."},
    )


def markers(run: Analysis, view: View) -> Figure:
    _, viewed = _viewed(run, view)
    shown = ("recall", "specificity", "lr_positive", "lr_negative")
    rows = [
        (run.title(model), describe_cut_off(run, model), *(_cell(cut, key) for key in shown))
        for model in run.ranked
        if model in run.candidates and (cut := cut_off_of(run, model))
    ]
    return Figure(
        key="markers",
        shape="table",
        title="Each score at its own cut-off",
        table=pd.DataFrame(rows, columns=["Score", "Cut-off", *(_MEASURES[k][0] for k in shown)]),
        caption=f"Brackets hold 95% intervals.{_picking(viewed)}",
        tips=_TIPS,
    )


def cutoffs(run: Analysis, view: View) -> Figure:
    """At round values that step through the scores of both classes."""
    model, cut = _viewed(run, view)
    p, scoring = cut.plain.sample.predictions, run.scoring
    c = positive_ranking(p, scoring)
    assert c is not None
    mass = np.where(c.truth, (~c.truth).mean(), c.truth.mean())
    steps = np.quantile(c.score, np.arange(1, 10) / 10, weights=mass, method="inverted_cdf")
    digits = 2 + int(np.log10(max(np.abs(steps).max() / (np.ptp(steps) or np.inf), 1)) + 0.5)
    own, shown = (
        typed_threshold(run, model),
        ("recall", "specificity", "lr_positive", "lr_negative"),
    )
    rows = []
    for level in sorted({float(f"{step:.{digits}g}") for step in steps} | {own} - {np.inf}):
        card = Scorecard(apply_threshold(p, scoring.positive, level), scoring)
        each = cut if level == own else CutOff(level, card, card)
        name = describe_cut_off(run, model, level) + (" (in use)" if level == own else "")
        rows.append((name, *(_cell(each, key) for key in shown)))
    return Figure(
        key="cutoffs",
        shape="table",
        title=f"Other cut-offs of {run.title(model)}",
        table=pd.DataFrame(rows, columns=["Cut-off", *(_MEASURES[key][0] for key in shown)]),
        caption="Brackets hold 95% intervals. Every cut-off, with its counts, is in cutoffs.csv.",
        tips=_TIPS,
    )


def predictive_values(run: Analysis, view: View) -> Figure:
    model, cut = _viewed(run, view)
    rows = [
        (format_rate(share), *(_cell(there, metric) for metric in _IN_POPULATION))
        for share in sorted({*_SHARES, run.scoring.prevalence or _SHARES[0]})
        if (there := cut.at_share(share))
    ]
    name = run.quote_class(run.scoring.positive, 18)
    return Figure(
        key="predictive_values",
        shape="table",
        title=f"Predictive values of {run.title(model)} at other shares",
        table=pd.DataFrame(rows, columns=[f"Share of {name}", "PPV", "NPV"]),
        caption=f"The rarer {name} is (its prevalence), the fewer flags are right. This takes "
        "sensitivity and specificity to stay as they are. Brackets hold 95% intervals.",
        tips=_TIPS,
    )


def cutoffs_table(run: Analysis) -> pd.DataFrame | None:
    if not (run.two_classes and (has_cut_off(run) or run.results.recipe.given)):
        return None
    tables = []
    for model in run.candidates:
        card, own = run.card(model).sample, run.threshold(model)
        if (c := positive_ranking(card.predictions, run.scoring)) is None:
            continue
        at = thin_evenly(np.unique(c.score), _MOST_LISTED)
        at = at if own is None else np.union1d(at, [own])
        cells = counts_at(c.sides(), at, card.passes)
        tp, fp, fn, tn = cells
        sensitivity, specificity = safe_divide(tp, tp + fn), safe_divide(tn, tn + fp)
        whole = card.passes == 1 and card.predictions.design.sampling is None
        table = {
            "model": model,
            "threshold": at,
            **{k: n.round().astype(np.int64) if whole else n for k, n in cells._asdict().items()},
            "sensitivity": sensitivity,
            "specificity": specificity,
            "ppv": safe_divide(tp, tp + fp),
            "npv": safe_divide(tn, tn + fn),
            "lr_positive": safe_divide(sensitivity, 1 - specificity),
            "lr_negative": safe_divide(1 - sensitivity, specificity),
            "chosen": np.where(at == own, "yes", ""),
        }
        tables.append(pd.DataFrame(table))
    return pd.concat(tables, ignore_index=True) if tables else None
