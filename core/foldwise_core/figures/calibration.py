"""Whether the probabilities hold, and whether acting on them does more good than harm."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.checks.probabilities import (
    calibration_report,
    describe_calibration,
    stated_risks,
)
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.figures.common import (
    Undrawable,
    make_control,
    model_series,
    offered_controls,
    stack_series,
    unused_name,
    viewed_model,
)
from foldwise_core.scoring import decision_curve as dca
from foldwise_core.scoring.calibration import smooth_calibration
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.scoring.metrics import MetricKey
from foldwise_core.scoring.positive_class import benefit_threshold
from foldwise_core.scoring.ranking import BinaryRanking
from foldwise_core.scoring.scorecard import NOT_PROBABILITIES

_COLUMNS = ["model", "stated", "observed", "rows", "low", "high"]
_CLEAR = 2.5  # standard errors; more than usual, as a hundred thresholds are looked at


def has_probabilities(run: Analysis) -> bool:
    tests = (run.tested[name] for name in run.candidates)
    return not run.results.recipe.given or any(
        p.scores is not None and p.probabilities for p in tests
    )


def _risks(run: Analysis, view: View) -> tuple[str, dict[str, BinaryRanking]]:
    """The model to tell about, and the probabilities of every model that gives any."""
    model, card = viewed_model(run, view)
    every = {name: stated_risks(run, name) for name in run.candidates}
    found = {name: risks for name, risks in every.items() if risks is not None}
    if not found:
        lacking = card.lacks(MetricKey("roc_auc", label=run.scoring.positive))
        raise Undrawable(lacking or ("Waiting." if run.running else NOT_PROBABILITIES))
    told = model if model in found else next(iter(found))
    found = {name: c for name, c in found.items() if c.truth.any() and not c.truth.all()}
    if told not in found:
        raise Undrawable("It needs rows both in and outside the class.")
    return told, found


def _about(run: Analysis) -> str:
    share = run.scoring.prevalence
    real = "" if share is None else f", at a real share of {format_rate(share)}"
    return f"{run.target} is {run.quote_class(str(run.scoring.positive))}{real}"


def _effect(run: Analysis, model: str) -> float:
    report = calibration_report(run, model)
    return 1.0 if report is None else report.effect


def _band_columns(run: Analysis, model: str, whiskers: bool) -> dict[str, object]:
    report = calibration_report(run, model)
    assert report is not None
    bands = report.bands
    columns: dict[str, object] = {"stated": bands.stated, "observed": bands.observed}
    if whiskers and run.scoring.prevalence is None:
        columns |= {"low": report.seen.low, "high": report.seen.high}
    return columns | {"rows": bands.cases}


def calibration_table(run: Analysis) -> pd.DataFrame | None:
    """calibration.csv: each model's groups of rows, without the chart's smooth curve."""
    models = [name for name in run.candidates if calibration_report(run, name) is not None]
    if not models:
        return None
    table = stack_series("model", {name: _band_columns(run, name, True) for name in models})
    return table.reindex(columns=_COLUMNS)


def calibration(run: Analysis, view: View) -> Figure:
    told, risks = _risks(run, view)
    choices = {"model": "This model"} | ({"all": "All models"} if len(risks) > 1 else {})
    shown = make_control(view, "calibration", "Show", choices)
    models = list(risks) if shown.chosen == "all" else [told]
    pieces, series = {}, []
    for name in models:
        make = partial(
            smooth_calibration,
            risks[name],
            run.card(name).passes,
            run.scoring.prevalence,
            _effect(run, name),
        )
        curve = run.cached(("smooth calibration", name), make)
        series.append(model_series(run, name, told, markers=curve is None))
        if curve is None:
            pieces[name] = _band_columns(run, name, whiskers=name == told)
            continue
        pieces[name] = {"stated": curve.stated, "observed": curve.observed}
        if name == told:
            pieces[name] |= {"low": curve.low, "high": curve.high}
        if len(models) == 1:
            dots = unused_name("groups of rows", [name])
            pieces[dots] = _band_columns(run, name, whiskers=False)
            series.append(Series(dots, "Groups of rows", NEUTRAL, markers=True, joined=False))
    table = stack_series("model", pieces)
    # Risks of a rare outcome would all sit in one corner of axes that run to 1.
    reach = table[["stated", "observed"]].max().max()
    limits = (0.0, next((top for top in (0.02, 0.05, 0.1, 0.2, 0.3, 0.5) if top >= reach), 1.0))
    report, banded = calibration_report(run, told), "low" in table
    assert report is not None
    return Figure(
        key="calibration",
        shape="lines",
        title=f"Calibration: {_about(run)}",
        table=table.reindex(columns=_COLUMNS),
        caption=describe_calibration(run, told, report)
        + (" The band is a 95% interval." if banded else ""),
        x=Axis("stated", "Probability that the model gave", limits),
        y=Axis("observed", "Share that really were", limits),
        low="low" if banded else "",
        high="high" if banded else "",
        by="model",
        series=tuple(series),
        guides=(Guide("Perfect", 0, 1),),
        hover=tuple(name for name in ("model", "stated", "observed", "rows") if name in table),
        controls=offered_controls(shown),
    )


def decision_curve(run: Analysis, view: View) -> Figure:
    told, risks = _risks(run, view)
    share = run.scoring.prevalence or float(
        np.average(risks[told].truth, weights=risks[told].weight)
    )
    at = dca.decision_thresholds(share)
    curves = {
        n: dca.decision_curve(c, at, share, run.card(n).passes * _effect(run, n))
        for n, c in risks.items()
    }
    everyone, all_rows = dca.net_benefit(1, 1, share, at), unused_name("everyone", list(risks))
    benefits = {name: benefit for name, (benefit, _) in curves.items()} | {all_rows: everyone}
    guides = [Guide("Act on none")]
    if run.scoring.rule in ("fixed", "cost") and 0 < benefit_threshold(run.scoring) < at[-1]:
        guides.append(Guide("Your threshold", benefit_threshold(run.scoring), upright=True))
    benefit, error = curves[told]
    pieces = {name: {"threshold": at, "net benefit": y} for name, y in benefits.items()}
    rival = Series(all_rows, "Act on all", NEUTRAL)
    return Figure(
        key="decision_curve",
        shape="lines",
        title=f"Decision curve: {_about(run)}",
        table=stack_series("model", pieces),
        caption=f"{_useful_range(run.title(told), at, benefit - np.maximum(everyone, 0), error)} "
        "Net benefit is true flags less the harm of false ones.",
        x=Axis("threshold", "Probability from which you would act", (0.0, float(at[-1] + at[0]))),
        y=Axis("net benefit", "Net benefit", (-0.2 * share, 1.05 * share)),
        by="model",
        series=(*(model_series(run, name, told) for name in risks), rival),
        guides=tuple(guides),
        hover=("model", "threshold", "net benefit"),
    )


def _useful_range(title: str, at: np.ndarray, lead: np.ndarray, error: np.ndarray) -> str:
    """The longest unbroken stretch of thresholds at which the model's lead is clear."""
    edges = np.flatnonzero(np.diff(np.r_[0, lead > _CLEAR * error, 0])).reshape(-1, 2)
    if not len(edges):
        return f"At no threshold does {title} clearly beat acting on all rows or on none."
    start, end = max(edges, key=np.ptp)
    span = " to ".join(dict.fromkeys(map(format_rate, at[[start, end - 1]])))
    return f"At a threshold of {span}, {title} clearly beats acting on all rows or on none."
