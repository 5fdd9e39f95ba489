"""A model's score, rates and drift over calendar periods."""

from __future__ import annotations

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import RowSelection
from foldwise_core.figure import NEUTRAL, Axis, Control, Figure, Guide, Series, View
from foldwise_core.questions.drawing import Undrawable, make_control, viewed_model
from foldwise_core.questions.failure.breakdown import Breakdown, breakdown, breakdowns
from foldwise_core.questions.failure.format_groups import (
    SHARES,
    describe_decline,
    describe_what_moved,
    explain_measure,
    measure_title,
)
from foldwise_core.questions.failure.group_figures import (
    PERIOD,
    checked_breakdown,
    defined_measures,
    fit_caption,
    format_cells,
    offered_groupings,
    rows_in_breakdown,
)
from foldwise_core.questions.failure.group_gaps import HEADLINE
from foldwise_core.questions.failure.period_drift import (
    LEAST_PSI,
    ScoreDrift,
    reference_periods,
    score_drift,
)
from foldwise_core.recipe import Period
from foldwise_core.scoring.groups.grouping import MISSING, default_period
from foldwise_core.wording import join_words

PERIOD_BY, PERIOD_SHOW, PERIOD_AGAINST = "period_by", "period_show", "period_against"
_RATES = ("actual_rate", "flag_rate", "actual_mean", "predicted_mean")
_DRIFT = "Shift in scores"
_CONVENTION = (
    f"By convention {LEAST_PSI} is a shift and 0.25 a large one, but few rows can reach that by "
    "chance."
)


def _line(each: Breakdown, name: str, notes: list[str], **numbers: np.ndarray) -> pd.DataFrame:
    """One series' rows. Rows that have no date have no place along the line."""
    names = each.groups.names
    table = pd.DataFrame(
        {
            "Period": names,
            "position": range(len(names)),
            "Measure": name,
            "Rows": each.scored_cases.round().astype(np.int64),
            **numbers,
            "note": notes,
        }
    )
    return table[table["Period"] != MISSING]


def _chart(each: Breakdown, title: str, label: str, lines: list[pd.DataFrame]) -> Figure:
    table = pd.concat(lines, ignore_index=True).rename(columns={"value": label})
    names, banded = tuple(lines[0]["Period"]), "low" in table
    return Figure(
        key="periods",
        shape="lines",
        title=f"{title} by {each.by.title}: {each.run.title(each.model)}",
        table=table,
        x=Axis(column="position", label=each.by.title, whole=True, names=names),
        y=Axis(column=label, label=label),
        low="low" if banded else "",
        high="high" if banded else "",
        by="Measure",
        few_people=each.few_people[table["position"]],
        hover=("Period", "Rows", label, *(("low", "high") if banded else ()), "note"),
        pickable=True,
    )


def _measure_line(each: Breakdown, measure: str) -> pd.DataFrame:
    seen, scale = each.measures[measure], 100 if measure in SHARES else 1
    return _line(
        each,
        measure_title(each.run, measure),
        each.notes(measure),
        value=scale * seen.value,
        low=scale * seen.low,
        high=scale * seen.high,
    )


def _waiting(each: Breakdown) -> str:
    waiting = [each.groups.names[i] for i in np.flatnonzero((each.cases == 0) & ~each.few_people)]
    if not waiting:
        return ""
    return f"No outcomes yet for {join_words(waiting, 2)}."


def _score(each: Breakdown, colour: int) -> Figure:
    title = each.run.score_title
    trend, waiting = describe_decline(each), _waiting(each)
    # "No decline" must not crowd out that some periods could not be judged.
    declined = each.usual.trend.decline
    parts = (trend, waiting, describe_what_moved(each)) if declined else (waiting, trend)
    return replace(
        _chart(each, title, title, [_measure_line(each, HEADLINE)]),
        caption=fit_caption(*parts, "The band is a 95% interval."),
        series=(Series(name=title, colour=colour, strong=True, markers=True),),
    )


def _rates(each: Breakdown, colour: int) -> Figure:
    run, shown = each.run, [key for key in _RATES if key in defined_measures(each)]
    label = "Share of rows (%)" if shown[0] in SHARES else "Mean"
    titles = [measure_title(run, key) for key in shown]
    meanings = (f"{measure_title(run, key)}: {explain_measure(run, key)}" for key in shown)
    return replace(
        _chart(
            each, " and ".join(titles).capitalize(), label, [_measure_line(each, k) for k in shown]
        ),
        caption=fit_caption(*meanings, "Bands are 95% intervals."),
        series=tuple(
            Series(
                name=title, legend=title, colour=colour if i else NEUTRAL, dash=1 - i, markers=True
            )
            for i, title in enumerate(titles)
        ),
    )


def _drift_meaning(drift: ScoreDrift) -> str:
    moved = f"How far the scores have moved from those of {drift.against} (PSI)."
    return f"{moved} {drift.caveat or _CONVENTION}"


def _drift(each: Breakdown, colour: int) -> Figure:
    drift = score_drift(each)
    if np.isnan(drift.psi).all():
        return Figure.blank("periods", _DRIFT, "No later period has enough rows to be compared.")
    return replace(
        _chart(each, _DRIFT, _DRIFT, [_line(each, _DRIFT, list(drift.notes), value=drift.psi)]),
        caption=_drift_meaning(drift),
        series=(Series(name=_DRIFT, colour=colour, strong=True, markers=True),),
        guides=(Guide(legend=f"A shift ({LEAST_PSI})", offset=LEAST_PSI),),
    )


def _table(each: Breakdown, colour: int) -> Figure:
    run, drift = each.run, score_drift(each)
    shown = [key for key in (HEADLINE, *_RATES) if key in defined_measures(each)]
    table = {
        "Period": each.groups.names,
        "Rows": each.scored_cases.round().astype(np.int64),
        **{measure_title(run, key): format_cells(each, key) for key in shown},
        _DRIFT: drift.psi,
        "Note": [
            f"{first} {second}".strip()
            for first, second in zip(each.notes(HEADLINE), drift.notes, strict=True)
        ],
    }
    tips = {measure_title(run, key): explain_measure(run, key) for key in shown}
    return Figure(
        key="periods",
        shape="table",
        title=f"By {each.by.title}: {run.title(each.model)}",
        table=pd.DataFrame(table),
        caption=fit_caption(
            "Brackets hold 95% intervals; * marks too few rows.", describe_decline(each)
        ),
        tips=tips | {_DRIFT: _drift_meaning(drift)},
        few_people=each.few_people,
        pickable=True,
    )


_DRAW = {"score": _score, "rates": _rates, "drift": _drift, "table": _table}


def periods(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    if run.running:
        raise Undrawable("Periods are compared when the run has ended.")
    offered = offered_groupings(run, by_period=True)
    falling = [b.by.title for b in breakdowns(run, model, True) if b.usual.trend.decline]
    by = make_control(view, PERIOD_BY, "By", {title: title for title in (*falling, *offered)})
    shows = {"score": "Score", "rates": "Rates", "drift": "Shift", "table": "Table"}
    show = make_control(view, PERIOD_SHOW, "Show", shows)
    controls, column = [by, show], run.study.table[offered[by.chosen].column]
    if column.kind == "date":
        rows = breakdown(run, model, offered[by.chosen], None).scored.row
        usual = run.scoring.period or default_period(column.values.to_numpy()[rows])
        chosen = view.options.get(PERIOD, usual)
        lengths = {name: name.capitalize() for name in get_args(Period)}
        controls.append(Control(key=PERIOD, label="Period", choices=lengths, chosen=chosen))
    each = checked_breakdown(run, model, offered[by.chosen], tuple(controls))
    if show.chosen in ("drift", "table"):
        names = reference_periods(each)
        wanted = view.options.get(PERIOD_AGAINST, each.by.reference)
        against = wanted if wanted in names else None
        choices = {"": "The first"} | {name: name for name in names}
        controls.append(Control(PERIOD_AGAINST, "Against", choices, against or ""))
        each = breakdown(run, model, replace(each.by, reference=against), each.period)
    return replace(_DRAW[show.chosen](each, run.colour(model)), controls=tuple(controls))


def rows_in_periods(run: Analysis, model: str, figure: Figure, picked: list[int]) -> RowSelection:
    by = offered_groupings(run, by_period=True)[figure.controls[0].chosen]
    each = checked_breakdown(run, model, by, figure.controls)
    names = figure.table["Period"].iloc[picked]
    return rows_in_breakdown(run, each, sorted({each.groups.names.index(name) for name in names}))
