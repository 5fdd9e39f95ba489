"""What a report may hold of the findings, figures, tables and steps. Reports are sent on."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.base import BaseAnalysis
from foldwise_core.analysis.people import FEWEST_PEOPLE
from foldwise_core.data.steps import describe_step
from foldwise_core.data.values.labels import match_label
from foldwise_core.figure import Figure
from foldwise_core.findings import Finding
from foldwise_core.questions.failure.breakdown import breakdowns
from foldwise_core.questions.figure_set import make_figure
from foldwise_core.questions.forecast.backtest import backtest_of
from foldwise_core.questions.why.explanation import explanation_of
from foldwise_core.recipe import Keep, Rename, Step, YesNo
from foldwise_core.wording import pluralise, quote

_UNDER = f"of under {FEWEST_PEOPLE} people"


def sendable_findings(analysis: BaseAnalysis) -> tuple[Finding, ...]:
    return tuple(replace(finding, examples="") for finding in analysis.findings)


def sendable_figure(figure: Figure) -> Figure:
    """Without the lines that are about too few people, which the caption counts."""
    if figure.few_people is None or not figure.few_people.any():
        return figure
    table, x = figure.table[~figure.few_people].reset_index(drop=True), figure.x
    axis = figure.y if figure.shape == "ranges" else x
    hidden = figure.table[figure.few_people]
    count = hidden[axis.column].nunique() if axis.column else len(hidden)
    if x.names:
        kept = set(table[x.column])
        x = replace(x, names=tuple(name if at in kept else "" for at, name in enumerate(x.names)))
    series = tuple(s for s in figure.series if not figure.by or (table[figure.by] == s.name).any())
    caption = f"{figure.caption} Left out: {pluralise(count, 'entry', 'entries')} {_UNDER}.".strip()
    return replace(figure, table=table, x=x, series=series, caption=caption, few_people=None)


def sendable_tables(
    analysis: BaseAnalysis, tables: Mapping[str, pd.DataFrame]
) -> dict[str, pd.DataFrame]:
    """A table stays out of the workbook unless it is listed here, or says what may be sent."""
    own = {s.stem: s.sendable for each in analysis.questions for s in each.tables if s.sendable}
    sent = {}
    for stem, table in tables.items():
        if stem in own:
            sent[stem] = own[stem](analysis)
        elif stem in _CUTS or stem in _WHOLE:
            sent[stem] = _CUTS[stem](analysis, table) if stem in _CUTS else table
    return sent


def sendable_step(analysis: BaseAnalysis, step: Step) -> str:
    """A step in words, without a value that too few people have."""
    if isinstance(step, Rename) and (rare := _rare(analysis, step.column, list(step.names))):
        common = {old: new for old, new in step.names.items() if old not in rare}
        count = f"{pluralise(len(rare), 'value')} {_UNDER} changed"
        if not common:
            return f"In {quote(step.column)}, {count}"
        return f"{describe_step(replace(step, names=common))}, with {count}"
    if isinstance(step, Keep | YesNo) and step.operator in ("=", "!=") and step.value.strip():
        rare = _rare(analysis, step.column, [step.value])
        return describe_step(replace(step, value=f"a value {_UNDER}") if rare else step)
    return describe_step(step)


def _rare(analysis: BaseAnalysis, name: str, values: list[str]) -> set[str]:
    """Both before the steps and after, since a step may be what removes or makes them."""
    study = analysis.study
    if name in study.recipe.targets and study.task.has_classes:
        return set()
    columns = (table[name] for table in (study.data.table, study.table) if name in table)
    common = {
        v for column in columns for v in analysis.people.common_values(column, every_row=True)
    }
    return {value for value in values if match_label(value, common) not in common}


def _groups(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    hidden = {
        (each.by.title, name)
        for model in analysis.candidates
        for each in breakdowns(analysis, model)
        for name, few in zip(each.groups.names, each.few_people, strict=True)
        if few
    }
    return table[~pd.MultiIndex.from_frame(table[["column", "group"]]).isin(hidden)]


def _effects(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    return table[~explanation_of(analysis, str(analysis.chosen)).effects_table["few_people"]]


def _as_in_figure(key: str, analysis: BaseAnalysis, table: pd.DataFrame) -> pd.DataFrame:
    """For a table that has the same lines as a figure."""
    few = make_figure(analysis, key).few_people
    return table.head(0) if few is None else table[~few]


def _forecast(analysis: Analysis, table: pd.DataFrame) -> pd.DataFrame:
    tests = backtest_of(analysis)
    hidden = [name for name, few in zip(tests.names, tests.few_people, strict=True) if few and name]
    ends = {"low": "low end (90%)", "high": "high end (90%)"}
    return table[~table["series"].isin(hidden)].rename(columns=ends)


def _columns(analysis: BaseAnalysis, table: pd.DataFrame) -> pd.DataFrame:
    """The lowest and highest values are each one person's."""
    filled = (analysis.study.table[name].values.notna().to_numpy() for name in table["column"])
    few = analysis.people.too_few_in(each.nonzero()[0] for each in filled)
    mean = table["mean"].mask(few | (table["kind"] == "id"))
    return table.assign(mean=mean).drop(columns=["min", "max"])


_CUTS: dict[str, Callable[[Any, pd.DataFrame], pd.DataFrame]] = {
    "groups": _groups,
    "effects": _effects,
    "grades": partial(_as_in_figure, "grade_table"),
    "odds_ratios": partial(_as_in_figure, "odds_ratios"),
    "forecast": _forecast,
    "columns": _columns,
    "findings": lambda analysis, table: table.assign(
        message=[finding.message for finding in sendable_findings(analysis)]
    ),
}
_WHOLE = (
    *("scores", "comparisons", "confusion", "confusion_by_label", "calibration", "decision"),
    *("promise", "drivers", "clusters", "agreement", "rate"),
)
