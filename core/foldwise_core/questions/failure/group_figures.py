"""A model's rates for each group of rows: one measure as a chart, or all side by side."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import RowSelection
from foldwise_core.data.table import Column
from foldwise_core.errors import UserError
from foldwise_core.figure import NEUTRAL, Axis, Control, Figure, Guide, Series, View
from foldwise_core.questions.drawing import Undrawable, make_control, unused_name, viewed_model
from foldwise_core.questions.failure.breakdown import Breakdown, breakdown, breakdowns, groupings
from foldwise_core.questions.failure.format_groups import (
    SHARES,
    describe_gaps,
    explain_measure,
    format_measure,
    measure_title,
)
from foldwise_core.questions.failure.group_estimates import TOO_FEW
from foldwise_core.recipe import GroupBy
from foldwise_core.scoring.groups.group_columns import columns_to_split_by, is_by_period

GROUP_BY, GROUP_SHOW, PERIOD = "group_by", "group_show", "period"
ALL_GROUPINGS, SIDE_BY_SIDE = "", "table"  # no column has an empty name
TELLING_CHART = "chart"  # of the measure with the clearest gap, else of the headline score
_MOST_ACROSS = 3
_FEW_GROUPS = 30
_CAPTION_ROOM = 175  # characters
_RATIO = "Times the reference"
_IDEALS = {"oe_ratio": 1.0, "mean_error": 0.0}


def fit_caption(*sentences: str) -> str:
    """Those of the sentences that fit under a chart, the earlier ones first."""
    caption = ""
    for sentence in sentences:
        if len(longer := f"{caption} {sentence}".strip()) <= _CAPTION_ROOM:
            caption = longer
    return caption


def _order_offered(column: Column) -> int:
    """Short lists of categories, then numbers, then long lists: the first is shown unasked."""
    if column.kind != "category":
        return 1
    return 0 if 1 < len(column.values.cat.categories) <= _FEW_GROUPS else 2


def offered_groupings(run: Analysis, by_period: bool) -> dict[str, GroupBy]:
    """By title: those chosen or looked at unasked, then every other column."""
    study = run.study
    columns = sorted(columns_to_split_by(study).values(), key=_order_offered)
    offered: dict[str, GroupBy] = {}
    for by in (*groupings(run), *(GroupBy(column=column.name) for column in columns)):
        if by.title not in offered and is_by_period(by, study.table, study.recipe) == by_period:
            offered[by.title] = by
    return offered


def checked_breakdown(
    run: Analysis, model: str, by: GroupBy, controls: tuple[Control, ...]
) -> Breakdown:
    viewed: Any = next((each.chosen for each in controls if each.key == PERIOD), None)
    found = breakdown(run, model, by, viewed or run.scoring.period)
    try:
        len(found.groups)
    except UserError as refusal:
        raise Undrawable(str(refusal), controls) from None
    return found


def defined_measures(each: Breakdown) -> list[str]:
    return [key for key, seen in each.measures.items() if not np.isnan(seen.value).all()]


def format_cells(each: Breakdown, measure: str) -> list[str]:
    """'45% (43–47) ×1.9': each group's value, interval and ratio to the reference group."""
    seen, cells = each.measures[measure], []
    ratios = seen.ratios(each.reference)[0]
    for group, span in enumerate(zip(seen.value, seen.low, seen.high, strict=True)):
        if np.isnan(span[0]):
            cells.append("–")
            continue
        cell, low, high = (format_measure(each.run, measure, x) for x in span)
        if np.isfinite(span[1] + span[2]):
            between = "–" if span[1] >= 0 else " to "
            cell += f" ({low.rstrip('%')}{between}{high.rstrip('%')})"
        if not seen.rankable[group]:
            cell += " *"
        elif each.has_ratios(measure) and group != each.reference and np.isfinite(ratios[group]):
            cell += f" ×{ratios[group]:.2f}"
        cells.append(cell)
    return cells


def _group_names(each: Breakdown) -> list[str]:
    compared = any(map(each.has_ratios, each.measures))
    return [
        f"{name} (reference)" if compared and group == each.reference else name
        for group, name in enumerate(each.groups.names)
    ]


def _side_by_side(run: Analysis, model: str, shown: list[Breakdown]) -> Figure:
    """A row for each group, and a column for each measure."""
    defined = {key for each in shown for key in defined_measures(each)}
    first = ("flag_rate", "false_alarm_rate", "miss_rate", "precision", "oe_ratio", "mean_error")
    measures = [key for key in dict.fromkeys((*first, *shown[0].measures)) if key in defined]
    table = pd.concat(
        (
            pd.DataFrame(
                {
                    "Column": each.by.title,
                    "Group": _group_names(each),
                    "Rows": each.cases.round().astype(np.int64),
                    **{measure_title(run, key): format_cells(each, key) for key in measures},
                }
            )
            for each in shown
        ),
        ignore_index=True,
    )
    key = "Brackets hold 95% intervals; × is the ratio to the reference group."
    if "flag_rate" in measures and not run.two_classes:
        key = f"Rates are for {run.quote_class(run.scoring.positive, 24)}. {key}"
    if any(str(cell).endswith(" *") for cell in table.to_numpy().ravel()):
        key += " * Too few rows to rank."
    alone = len(shown) == 1
    return Figure(
        key="groups",
        shape="table",
        title=f"By {shown[0].by.title if alone else 'group'}: {run.title(model)}",
        table=table.drop(columns="Column") if alone else table,
        caption=fit_caption(key, describe_gaps(shown[0], most=1)) if alone else key,
        tips={measure_title(run, name): explain_measure(run, name) for name in measures},
        few_people=np.concatenate([each.few_people for each in shown]),
        pickable=True,
    )


def _groups_across(figure: Figure) -> Figure:
    """The same table with a column for each group, which suits a few groups."""
    cells = figure.table.set_index("Group")
    cells = cells.assign(Rows=cells["Rows"].map("{:,}".format))
    table = cells.T.rename_axis(index=unused_name("Measure", list(cells.index)), columns=None)
    meanings = "\n".join(f"{title}: {meaning}" for title, meaning in figure.tips.items())
    return replace(
        figure,
        table=table.reset_index(),
        tips={str(table.index.name): meanings},
        pickable=False,
        few_people=None,
    )


def _one_measure(each: Breakdown, measure: str, colour: int) -> Figure:
    run, seen, title = each.run, each.measures[measure], measure_title(each.run, measure)

    def shown(values: np.ndarray) -> np.ndarray:
        if measure not in SHARES:
            return values
        return (100 * values).round(1 if np.nanmax(seen.value) >= 0.02 else 3)

    label = f"{title} (%)" if measure in SHARES else title
    table = pd.DataFrame(
        {
            "Group": _group_names(each),
            "Rows": each.cases.round().astype(np.int64),
            label: shown(seen.value),
            "low": shown(seen.low),
            "high": shown(seen.high),
            "note": each.notes(measure),
            "size": np.where(seen.rankable, "enough", "small"),
        }
    )
    table.loc[table["note"] == TOO_FEW, "Group"] += " (too few rows)"
    extras, guides = ["Rows"], []
    if each.has_ratios(measure):
        table[_RATIO] = [
            f"{ratio:.2f} ({low:.2f}–{high:.2f})" if ranked and np.isfinite(low) else ""
            for ranked, ratio, low, high in zip(
                seen.rankable, *seen.ratios(each.reference), strict=True
            )
        ]
        extras.insert(0, _RATIO)
    if measure in _IDEALS:
        guides.append(Guide(legend="Right on average", offset=_IDEALS[measure], upright=True))
    sentence = describe_gaps(each, most=1, first=measure)
    return Figure(
        key="groups",
        shape="ranges",
        title=f"{title} by {each.by.title}: {run.title(each.model)}",
        table=table,
        caption=fit_caption(sentence, explain_measure(run, measure), "Whiskers are 95% intervals."),
        x=Axis(column=label, label=label),
        y=Axis(column="Group"),
        low="low",
        high="high",
        text="note",
        by="size",
        series=tuple(
            Series(name=size, colour=NEUTRAL if size == "small" else colour, faint=size == "small")
            for size in table["size"].unique()
        ),
        guides=tuple(guides),
        extras=tuple(extras),
        tips={label: explain_measure(run, measure)},
        hover=("Group", "Rows", label, "low", "high", "note"),
        few_people=each.few_people,
        pickable=True,
    )


def groups(run: Analysis, view: View) -> Figure:
    model, _ = viewed_model(run, view)
    if run.running:
        raise Undrawable("Groups are compared when the run has ended.")
    offered, compared = offered_groupings(run, by_period=False), breakdowns(run, model, False)
    with_gaps = [each.by.title for each in compared if each.gaps.gaps]
    choices = {title: title for title in (*with_gaps, *offered)}
    if compared:
        choices[ALL_GROUPINGS] = "All that are compared"
    by = make_control(view, GROUP_BY, "By", choices)
    if by.chosen == ALL_GROUPINGS:
        return replace(_side_by_side(run, model, compared), controls=(by,), pickable=False)
    each = checked_breakdown(run, model, offered[by.chosen], (by,))
    measures = defined_measures(each)
    telling = each.gaps.gaps[0].measure if each.gaps.gaps else next(iter(measures), SIDE_BY_SIDE)
    shows = {SIDE_BY_SIDE: "Side by side"} | {key: measure_title(run, key) for key in measures}
    show = make_control(view, GROUP_SHOW, "Show", shows)
    asked, few = view.options.get(GROUP_SHOW), len(each.groups) <= _MOST_ACROSS
    if asked == TELLING_CHART or (asked not in shows and not few):
        show = replace(show, chosen=telling)
    if show.chosen == SIDE_BY_SIDE:
        figure = _side_by_side(run, model, [each])
        across = few and not each.few_people.any()  # a report can leave out only rows
        return replace(_groups_across(figure) if across else figure, controls=(by, show))
    return replace(_one_measure(each, show.chosen, run.colour(model)), controls=(by, show))


def rows_in_breakdown(run: Analysis, each: Breakdown, picked: list[int]) -> RowSelection:
    rows = each.tested.row[np.isin(each.groups.codes, picked)]
    title = f"{each.by.title}: {each.groups.names[picked[0]]}" if len(picked) == 1 else "Selected"
    return np.isin(run.predictions(each.model).row, rows), title


def rows_in_groups(run: Analysis, model: str, figure: Figure, picked: list[int]) -> RowSelection:
    by = offered_groupings(run, by_period=False)[figure.controls[0].chosen]
    return rows_in_breakdown(run, breakdown(run, model, by, run.scoring.period), picked)
