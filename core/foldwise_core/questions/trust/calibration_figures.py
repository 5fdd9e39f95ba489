"""Whether the probabilities hold."""

from __future__ import annotations

from functools import partial

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import (
    Undrawable,
    make_control,
    model_series,
    offered_controls,
    stack_series,
    unused_name,
    viewed_model,
)
from foldwise_core.questions.trust.calibration import smooth_calibration
from foldwise_core.questions.trust.probability_checks import (
    calibration_report,
    describe_calibration,
    stated_risks,
)
from foldwise_core.scoring.format_scores import format_rate
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.scorecard import NOT_PROBABILITIES

_COLUMNS = ["model", "stated", "observed", "rows", "low", "high"]


def has_probabilities(run: Analysis) -> bool:
    tests = (run.tested[name] for name in run.candidates)
    return not run.results.recipe.given or any(
        p.scores is not None and p.probabilities for p in tests
    )


def viewed_risks(run: Analysis, view: View) -> tuple[str, dict[str, BinaryRanking]]:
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


def about_class(run: Analysis) -> str:
    share = run.scoring.prevalence
    real = "" if share is None else f", at a real share of {format_rate(share)}"
    return f"{run.target} is {run.quote_class(str(run.scoring.positive))}{real}"


def design_effect_of(run: Analysis, model: str) -> float:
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
    told, risks = viewed_risks(run, view)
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
            design_effect_of(run, name),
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
        title=f"Calibration: {about_class(run)}",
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
