"""The history with its forecast, the past tests, and the errors by model, step and series."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Control, Figure, Series, View
from foldwise_core.questions.drawing import (
    make_control,
    offered_controls,
    stack_series,
    viewed_model,
)
from foldwise_core.questions.forecast.backtest import BackTest, backtest_of
from foldwise_core.questions.forecast.forecast_analysis import ForecastAnalysis
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.wording import shorten_names

_FEWEST_SHOWN = 30  # periods of history
_MOST_SHOWN = 400  # periods of past tests
_OFF_BY = "Off by"


def _viewed(run: Analysis, view: View) -> tuple[str, BackTest]:
    return viewed_model(run, view)[0], backtest_of(run)


def _series_control(tests: BackTest, view: View, together: str) -> Control:
    """The empty choice is all series together, or the only one."""
    names = shorten_names(sorted(tests.names), 40) if len(tests.names) > 1 else {}
    return make_control(view, "series", "Series", {"": together, **names})


def _ahead(run: ForecastAnalysis, view: View) -> tuple[pd.DataFrame, np.ndarray, Control, str]:
    """The forecast in view, its history, the choice of series, and what to call it."""
    model, tests = _viewed(run, view)
    panel, tables = tests.panel, run.results[model].tables
    control = _series_control(tests, view, "All, added up" if panel.adds_up else "All, averaged")
    if name := control.chosen:
        rows, names = tables["forecast"][tables["forecast"]["series"] == name], [name]
    else:
        rows, names = tables["overall"].iloc[1:], list(tests.names)
    history = panel.together(panel.values[pd.Index(panel.names).isin(names)])
    which = f": {control.choices[name]}" if len(tests.names) > 1 else ""
    return rows[["date", "predicted", "low", "high"]], history, control, f"{run.target}{which}"


def forecast(run: ForecastAnalysis, view: View) -> Figure:
    rows, history, control, what = _ahead(run, view)
    panel = backtest_of(run).panel
    shown = np.arange(panel.periods)[-max(5 * panel.horizon, _FEWEST_SHOWN) :]
    past = {"date": panel.timeline.dates(shown), "value": history[shown]}
    ahead = {str(name): cells.to_numpy() for name, cells in rows.items()}
    ahead["value"] = ahead.pop("predicted")
    return Figure(
        key="forecast",
        shape="lines",
        title=f"The forecast of {what}",
        table=stack_series("line", {"history": past, "forecast": ahead}),
        caption=f"Each {panel.timeline.unit.name} should fall within the band 9 times in 10.",
        x=Axis("date", "Date", dates=True),
        y=Axis("value", run.target),
        low="low",
        high="high",
        by="line",
        series=(
            Series("history", "What happened", NEUTRAL),
            Series("forecast", "Forecast", strong=True, markers=len(rows) < 30),
        ),
        hover=("date", "value", "low", "high"),
        controls=offered_controls(control),
    )


def forecast_table(run: ForecastAnalysis, view: View) -> Figure:
    rows, _, control, what = _ahead(run, view)
    return Figure(
        key="forecast_table",
        shape="table",
        title=f"The forecast of {what}",
        table=rows.set_axis(["Date", "Forecast", "From", "To"], axis=1).reset_index(drop=True),
        caption="From and To bound the 90% range.",
        controls=offered_controls(control),
    )


def past_tests(run: Analysis, view: View) -> Figure:
    model, tests = _viewed(run, view)
    control = _series_control(tests, view, "All, averaged")
    cells = tests.cells.assign(actual=tests.actual, predicted=tests.predicted(model))
    cells = cells[cells["series"] == control.chosen] if control.chosen else cells
    furthest = cells.sort_values("step").drop_duplicates(["series", "date"], keep="last")
    means = furthest.groupby("date")[["actual", "predicted"]].mean().tail(_MOST_SHOWN)
    pieces = {name: {"date": means.index, "value": means[name].to_numpy()} for name in means}
    unit = tests.panel.timeline.unit
    return Figure(
        key="past_tests",
        shape="lines",
        title="Past forecasts and what happened",
        table=stack_series("line", pieces),
        caption=f"Each is judged as made {'up to ' if np.ptp(tests.step) else ''}"
        f"{unit.count(tests.step.max())} before.",
        x=Axis("date", "Date", dates=True),
        y=Axis("value", run.target + (", averaged" if cells["series"].nunique() > 1 else "")),
        by="line",
        series=(Series("actual", "What happened", NEUTRAL), Series("predicted", "Forecast")),
        hover=("line", "date", "value"),
        controls=offered_controls(control),
    )


def _error_axis(tests: BackTest) -> Axis:
    return Axis(_OFF_BY, "Off by, in %" if tests.in_percent else "Off by, on average")


def _scale(tests: BackTest) -> int:
    return 100 if tests.in_percent else 1


def forecast_models(run: Analysis, view: View) -> Figure:
    model, tests = _viewed(run, view)
    rows = []
    for name in (*run.candidates, *tests.rivals):
        error = tests.average(tests.errors(name))
        ends = (max(float(x[0]), 0) * _scale(tests) for x in (error.value, error.low, error.high))
        rows.append((name, run.title(name), *ends))
    table = pd.DataFrame(rows, columns=["model", "name", _OFF_BY, "low", "high"])
    return Figure(
        key="forecast_models",
        shape="ranges",
        title="How far off each was in past tests",
        table=table.sort_values(_OFF_BY, ignore_index=True),
        caption="Lower is better. Whiskers are 95% intervals.",
        x=_error_axis(tests),
        y=Axis("name", "Model"),
        low="low",
        high="high",
        by="model",
        series=tuple(Series(n, colour=run.colour(n), strong=n == model) for n in table["model"]),
        hover=("name", _OFF_BY, "low", "high"),
    )


def step_errors(run: Analysis, view: View) -> Figure:
    model, tests = _viewed(run, view)
    steps, group = np.unique(tests.step, return_inverse=True)
    pieces = {
        name: {
            "step": steps,
            _OFF_BY: tests.average(tests.errors(name), group).value * _scale(tests),
        }
        for name in (model, *tests.rivals)
    }
    table = stack_series("model", pieces)
    return Figure(
        key="step_errors",
        shape="lines",
        title="Error by how far ahead",
        table=table,
        caption="Lower is better. The grey lines only repeat the past.",
        x=Axis("step", f"{tests.panel.timeline.unit.name.capitalize()}s ahead", whole=True),
        y=replace(_error_axis(tests), limits=(0, 1.05 * table[_OFF_BY].max() or 1)),
        by="model",
        series=tuple(
            Series(
                n, run.title(n), run.colour(n), dash=at, strong=n == model, markers=len(steps) < 30
            )
            for at, n in enumerate(pieces)
        ),
        hover=("model", "step", _OFF_BY),
    )


def series_errors(run: Analysis, view: View) -> Figure:
    model, tests = _viewed(run, view)
    level = tests.by_series(tests.actual) / 100 if tests.in_percent else 1
    own, rival = (tests.by_series(each) for each in (tests.errors(model), tests.rival_errors))
    table = pd.DataFrame(
        {
            "Series": tests.names,
            f"{_OFF_BY}{', %' if tests.in_percent else ''}": safe_divide(own, level),
            f"Its rival{', %' if tests.in_percent else ''}": safe_divide(rival, level),
            "Ratio": safe_divide(own, rival),
            "Rival": [run.title(tests.rivals[at]) for at in tests.rival_of],
        }
    ).sort_values("Ratio", ascending=False)
    return Figure(
        key="series_errors",
        shape="table",
        title="Error by series",
        table=table.round(2 if tests.in_percent else {"Ratio": 2}).reset_index(drop=True),
        caption="A ratio under 1 beats that series' better rival. The worst are first.",
        few_people=tests.few_people[table.index],
    )
