"""The values or ranges of a column in which the headline score is clearly worse."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.analysis.question import RowSelection
from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.questions.drawing import Undrawable, viewed_model
from foldwise_core.questions.failure.breakdown import tested_once
from foldwise_core.questions.failure.group_estimates import estimate_score
from foldwise_core.questions.failure.weak_segments import (
    Segment,
    split_into_segments,
    weak_segments,
)
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.scoring.intervals import confidence_interval
from foldwise_core.scoring.metrics.catalogue import MetricKey
from foldwise_core.scoring.row_losses import ROW_LOSSES
from foldwise_core.scoring.scorecard import Scorecard
from foldwise_core.wording import pluralise

_MOST_SHOWN = 6
_OTHERS, _HARDER = "Other values", "Simply harder?"


def has_weak_segments(run: Analysis) -> bool:
    return not run.running and run.chosen is not None and bool(weak_segments(run, run.chosen).weak)


def _table_row(run: Analysis, model: str, segment: Segment) -> dict[str, object]:
    """Accuracy, Hamming loss or MAE with `low` and `high`; then the headline score as `value`."""
    p = tested_once(run, model)
    by_row = MetricKey(ROW_LOSSES[p.task][0])
    card = Scorecard(p.take(segment.members), run.scoring)
    low, high = confidence_interval(card, by_row)
    if p.design.stretches is not None:  # it may lie in too few of them to stand alone
        split = split_into_segments(run.study.table[segment.column], p.row)
        seen = estimate_score(p, split, by_row, run.scoring)
        low, high = seen.low[segment.band], seen.high[segment.band]
    return {
        "segment": f"{segment.column}: {segment.name}",
        "column": segment.column,
        "band": segment.band,
        "Rows": round(segment.cases),
        run.title_of(by_row): card.value(by_row),
        "low": low,
        "high": high,
        "note": card.note(by_row),
        "metric": run.score.metric,
        "value": segment.value,
        "value_low": segment.low,
        "value_high": segment.high,
        _OTHERS: segment.others,
        "p_adjusted": segment.p_adjusted,
        "Foreseen": "yes" if segment.expected else "no",
        _HARDER: "probably" if segment.expected else "no sign",
    }


def segments(run: Analysis, view: View) -> Figure:
    model, card = viewed_model(run, view)
    if run.running:
        raise Undrawable("Segments are scored when the run has ended.")
    if lacking := card.lacks(run.score):
        raise Undrawable(lacking)
    search = weak_segments(run, model)
    among = f"{pluralise(search.tried, 'segment')} tried"
    if not search.tried:
        raise Undrawable("No column splits the rows into parts that are large enough to compare.")
    if not search.weak:
        raise Undrawable(
            f"No weak spot was found: of the {among}, none has a clearly worse {run.score_title} "
            "than the rest of its column. By group shows the score for any column."
        )
    shown, overall = search.weak[:_MOST_SHOWN], run.value(model)
    guide = Guide(f"All rows {format_score(run.score, overall)}", overall, upright=True)
    return Figure(
        key="segments",
        shape="ranges",
        title=f"Weakest segments: {run.title(model)}",
        table=pd.DataFrame([_table_row(run, model, segment) for segment in shown]),
        caption=f"Clearly worse than the column's other values, even allowing for the {among}. "
        "The dashed line is all rows.",
        x=Axis(column="value", label=run.score_title),
        y=Axis(column="segment"),
        low="value_low",
        high="value_high",
        by="column",
        series=tuple(
            Series(name=name, colour=run.colour(model))
            for name in dict.fromkeys(segment.column for segment in shown)
        ),
        guides=() if np.isnan(overall) else (guide,),
        extras=(_OTHERS, "Rows", _HARDER),
        tips={
            _OTHERS: "The mean score within the column's other values.",
            _HARDER: "Whether the model's own predictions suggest that these rows are harder.",
        },
        pickable=True,
    )


def rows_in_segments(run: Analysis, model: str, figure: Figure, picked: list[int]) -> RowSelection:
    weak, tested = weak_segments(run, model).weak, tested_once(run, model)
    rows = np.concatenate([tested.row[weak[index].members] for index in picked])
    title = figure.table["segment"].iloc[picked[0]] if len(picked) == 1 else "Selected"
    return np.isin(run.predictions(model).row, rows), title
