"""What was met in turning rows into series, and what Foldwise did about it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.findings import Finding, Fix
from foldwise_core.models.forecasting.adjustment import LAPS_TO_LEARN
from foldwise_core.splitting.origins import FEWEST_KNOWN, plan_origins
from foldwise_core.study.series.panel import Panel
from foldwise_core.study.study import Study
from foldwise_core.wording import join_words, pluralise, quote

_MANY_GAPS = 0.2  # of the periods


def check_series(study: Study) -> Iterator[Finding]:
    panel = study.panel
    assert panel is not None
    for check in (_rows, _gaps, _ends, _inputs):
        yield from check(study, panel)
    with suppress(UserError):  # then there is no run, and the plan says why
        yield from _untested(panel)


def _fix(study: Study, label: str, **changes: Any) -> Fix | None:
    """None where the user has settled that already."""
    options = study.recipe.forecast
    assert options is not None
    settled = any(getattr(options, name) for name in changes)
    return None if settled else Fix(label, settings={"forecast": replace(options, **changes)})


def _rows(study: Study, panel: Panel) -> Iterator[Finding]:
    unit, target = panel.timeline.unit.name, quote(study.recipe.targets[0])
    if len(undated := np.flatnonzero(~panel.dated)):
        yield Finding(
            code="rows_left_out",
            level="warning",
            seen=f"Foldwise leaves out {pluralise(len(undated), 'row')} with no date, or with one "
            "far from all the others.",
            evidence=f"The first is row {study.row_numbers(undated)[0]:,}.",
            advice="Correct the dates if those rows count.",
        )
    if panel.copies:
        seen = f"The same {unit} and amount are given again in {pluralise(panel.copies, 'row')}."
        yield Finding("duplicates", "note", seen, advice="Each counts once.", done=True)
    if panel.combined:
        adds = panel.combined == "sum"
        yield Finding(
            code="several_rows",
            level="note",
            seen=f"There are several rows for one {unit}.",
            advice=f"Foldwise {'adds up' if adds else 'averages'} their {target}.",
            fix=_fix(study, "Average them", combine="mean")
            if adds
            else _fix(study, "Add them up", combine="sum"),
            done=True,
        )


def _gaps(study: Study, panel: Panel) -> Iterator[Finding]:
    timeline, known = panel.timeline, ~np.isnan(panel.values)
    unit = timeline.unit
    if closed := int((~timeline.open).sum()):
        yield Finding(
            code="closed_periods",
            level="note",
            seen=f"The file never has a row for {unit.count(closed)} of each week.",
            advice=f"Foldwise counts and forecasts only the other {unit.name}s.",
            done=True,
        )
    if panel.zeros:
        yield Finding(
            code="empty_periods",
            level="note",
            seen=f"There is no row for {unit.count(panel.zeros)}{_in_all(panel)}.",
            advice="Foldwise takes it that nothing happened then, and counts 0.",
            fix=_fix(study, "Count them as unknown", gaps="unknown"),
            done=True,
        )
    inside = (
        np.maximum.accumulate(known, axis=1) & np.maximum.accumulate(known[:, ::-1], 1)[:, ::-1]
    )
    if gaps := int((inside & ~known).sum()):
        yield Finding(
            code="unknown_periods",
            level="warning" if gaps > _MANY_GAPS * inside.sum() else "note",
            seen=f"There is no amount for {unit.count(gaps)}{_in_all(panel)}.",
            advice="Foldwise takes them as unknown, not as 0, and tests nothing on them.",
            fix=_fix(study, f"Count a {unit.name} with no row as 0", gaps="zero"),
            done=True,
        )
    zero = panel.values == 0
    if share := float(zero.sum() / known.sum()) * (not panel.zeros):
        yield Finding(
            code="zero_periods",
            level="note",
            seen=f"The amount is 0 in {unit.count(zero.sum())}{_in_all(panel)}.",
            why="A single period is then hard to foresee." if share > _MANY_GAPS else "",
            advice="These count as real. A time of the week or year that is always 0 stays 0.",
            done=True,
        )


def _in_all(panel: Panel) -> str:
    return ", over all series" if len(panel.names) > 1 else ""


def _ends(study: Study, panel: Panel) -> Iterator[Finding]:
    unit = panel.timeline.unit.name
    keep = _fix(study, f"The last {unit} is complete", keep_last=True)
    if panel.first_cut:
        seen = f"The rows start partway through the first {unit}."
        yield Finding("incomplete_period", "note", seen, advice="It is left out.", done=True)
    if panel.last_cut:
        yield Finding(
            code="incomplete_period",
            level="note",
            seen=f"The rows stop partway through the last {unit}.",
            advice=f"Foldwise does not learn from it, and it is the first {unit} of the forecast.",
            fix=keep,
            done=True,
        )
    if panel.last_doubted and keep:
        yield Finding(
            code="incomplete_period",
            level="warning",
            seen=f"The last {unit} fell further than any before it, as if it were not over yet.",
            advice="Foldwise leaves it out. If the fall is real, the forecast is too high.",
            question=f"Is the last {unit} complete",
            fix=keep,
            choices=(keep,),
        )


def _inputs(study: Study, panel: Panel) -> Iterator[Finding]:
    unit = panel.timeline.unit
    if used := join_words(map(quote, panel.input_columns), 4):
        yield Finding(
            code="future_inputs",
            level="note",
            seen=f"The file gives {used} for the {unit.name}s to come.",
            why="The tests knew the true values, so the forecast holds only if yours come true.",
            advice="The forecast uses them.",
            fix=Fix("Forecast without them", ignore=panel.input_columns),
            done=True,
        )
    if unused := join_words(map(quote, panel.unused), 4):
        yield Finding(
            code="no_future_values",
            level="note",
            seen=f"The forecast does not use {unused}, whose future is not in the file.",
            advice=f"For it to count, add rows for the next {unit.count(panel.horizon)} with the "
            f"values that you plan, and leave {quote(study.recipe.targets[0])} blank in them.",
            done=True,
        )


def _untested(panel: Panel) -> Iterator[Finding]:
    plan, unit = plan_origins(panel), panel.timeline.unit

    def names(series: np.ndarray) -> str:
        return f"Left out: {join_words(quote(panel.names[at]) for at in series)}."

    year = unit.season
    if unit.season > 1 and not panel.timeline.year and plan.origins[0] < LAPS_TO_LEARN * year:
        yield Finding(
            code="short_history",
            level="warning",
            seen="There is too little history to "
            f"{'learn' if panel.periods < LAPS_TO_LEARN * year else 'test'} a yearly pattern well.",
            why="If some times of the year are busier, the error shown is a poor guide.",
            advice="Add earlier years if you can. Three are enough.",
        )
    if len(plan.short):
        yield Finding(
            code="short_series",
            level="warning",
            seen=f"There is too little history to test {len(plan.short):,} of the "
            f"{len(panel.names):,} series, so there is no forecast for "
            f"{'it' if len(plan.short) == 1 else 'them'}.",
            examples=names(plan.short),
            advice=f"A test of {unit.count(panel.horizon)} ahead takes "
            f"{unit.count(panel.horizon + FEWEST_KNOWN)}. Choose a shorter horizon, or wait.",
        )
    if len(plan.ended):
        yield Finding(
            code="ended_series",
            level="note",
            seen=f"There is no recent amount for {len(plan.ended):,} of the {len(panel.names):,} "
            "series.",
            examples=names(plan.ended),
            advice="Foldwise forecasts only the others.",
            done=True,
        )
