"""The back-test of the grades as a table, a chart and grades.csv."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import NEUTRAL, Axis, Figure, Series, View
from foldwise_core.questions.drawing import Undrawable, stack_series, viewed_model
from foldwise_core.questions.grades.backtest import (
    Backtest,
    backtest,
    chosen_backtest,
    few_people,
    grade_column,
)
from foldwise_core.scoring.format_scores import (
    format_rate,
)
from foldwise_core.scoring.metrics.catalogue import METRICS
from foldwise_core.scoring.metrics.sufficient_stats import safe_divide
from foldwise_core.scoring.primary_metric import metric_key
from foldwise_core.scoring.scorecard import NO_SCORES
from foldwise_core.wording import quote

_SUMMARY = ("gini", "ks", "roc_auc", "oe_ratio")


def grades_table(run: Analysis) -> pd.DataFrame | None:
    test = chosen_backtest(run)
    return None if test is None else _table(test)


def _table(test: Backtest) -> pd.DataFrame:
    cases, events = test.seen.cases, test.seen.cases * test.seen.value
    return pd.DataFrame(
        {
            "grade": test.grades.names,
            "rows": test.rows.round().astype(np.int64),
            "events": test.events.round().astype(np.int64),
            "expected": test.expected,
            "observed": test.seen.value,
            "low": test.seen.low,
            "high": test.seen.high,
            "p_too_low": test.p_too_low,
            "cumulative_rows": cases.cumsum() / cases.sum(),
            "cumulative_events": safe_divide(events.cumsum(), events.sum()),
            "result": np.select(
                [test.too_low, test.too_high, np.isnan(test.expected)],
                ["too low", "too high", ""],
                "passes",
            ),
        }
    )


def grade_summary(run: Analysis, view: View) -> Figure:
    model, card = viewed_model(run, view)
    scores = (metric_key(run.scoring, key) for key in _SUMMARY)
    rows = [
        (run.title_of(x), card.value(x), *run.interval(model, x), METRICS[x.metric].explanation)
        for x in scores
        if not card.lacks(x)
    ]
    if not rows:
        raise Undrawable(NO_SCORES)
    return Figure(
        key="grade_summary",
        shape="table",
        title=f"All grades together: {run.title(model)}",
        table=pd.DataFrame(rows, columns=["Score", "Value", "Low", "High", "Meaning"]),
        caption="Low and high are the ends of the 95% interval.",
    )


def grade_table(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    found, name = _table(backtest(run, model)), run.quote_class(run.scoring.positive, 18)
    spans = zip(found["low"], found["high"], strict=True)
    table = pd.DataFrame(
        {
            "Grade": found["grade"],
            "Rows": found["rows"],
            "Events": found["events"],
            "Stated": found["expected"].map(format_rate),
            "Observed": found["observed"].map(format_rate),
            "95% interval": [f"{format_rate(low)} to {format_rate(high)}" for low, high in spans],
            "Result": found["result"],
            "p": np.maximum(found["p_too_low"], 1e-300),
            "Cum. rows": found["cumulative_rows"],
            "Cum. events": found["cumulative_events"],
        }
    )
    caption = f"The riskiest first. An event is {run.noun.any} where {run.target} is {name}."
    if found["expected"].isna().all():
        table = table.drop(columns=["Stated", "Result", "p"])
    else:
        caption += (
            " p is Jeffreys' test of a risk stated too low; the result allows for all grades."
        )
    return Figure(
        key="grade_table",
        shape="table",
        title=f"Back-test of {quote(grade_column(run), 30)}",
        table=table,
        caption=caption + (" Rates are at the real share." if run.scoring.prevalence else ""),
        percents=("Cum. rows", "Cum. events"),
        few_people=few_people(run, model),
        tips={
            "Stated": "The mean probability of the grade's rows.",
            "p": "Jeffreys' one-sided test, for this grade alone.",
            "Cum. rows": "The share of all rows that are in this grade or a riskier one.",
            "Cum. events": "The share of all events that are in this grade or a riskier one.",
        },
    )


def grades(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    test = backtest(run, model)
    label, seen = f"% where {run.target} is {run.quote_class(run.scoring.positive, 18)}", test.seen
    shared = {"Grade": test.grades.names, "position": np.arange(len(test.grades))}
    lines = {
        "Observed": {
            **shared,
            label: 100 * seen.value,
            "low": 100 * seen.low,
            "high": 100 * seen.high,
        }
    }
    series = [Series("Observed", "Observed", run.colour(model), strong=True, markers=True)]
    if not np.isnan(test.expected).all():
        lines["Stated"] = {**shared, label: 100 * test.expected}
        series.append(Series("Stated", "Stated", NEUTRAL, dash=1, markers=True))
    table = stack_series("Rate", lines)
    return Figure(
        key="grades",
        shape="lines",
        title="The rate in each grade",
        table=table,
        caption="The band is the 95% interval of each observed rate, taken alone.",
        x=Axis("position", str(grade_column(run)), whole=True, names=test.grades.names),
        y=Axis(label, label),
        low="low",
        high="high",
        by="Rate",
        series=tuple(series),
        hover=("Grade", "Rate", label, "low", "high"),
        few_people=few_people(run, model)[table["position"]],
    )
