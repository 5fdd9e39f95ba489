"""Agreement between raters who give amounts."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import astuple

import numpy as np
import pandas as pd

from foldwise_core.figure import Axis, Figure, Guide, Series, View
from foldwise_core.format_values import format_amount
from foldwise_core.questions.agreement.coefficients import Coefficient
from foldwise_core.questions.agreement.figure_parts import INTERVALS, chosen_pair, disputed_table
from foldwise_core.questions.agreement.mark_analysis import MarkAnalysis
from foldwise_core.questions.drawing import Undrawable, sample_indices


def _table(rows: Iterable[tuple[str, Coefficient]]) -> pd.DataFrame:
    cells = [(name, *astuple(found)) for name, found in rows]
    return pd.DataFrame(cells, columns=["rater", "value", "low", "high", "Items"])


def rater_gaps(run: MarkAnalysis, view: View) -> Figure:
    rows = []
    for rater in (run.on_trial,) if run.on_trial else run.paired_raters:
        if trial := run.gap_trial(rater):
            rows.append((f"{rater} from the others", trial.gap))
            if run.on_trial:
                rows.append(("The others from each other", trial.others_gap))
    if not rows:
        raise Undrawable("It takes items with marks from three raters to set one against the rest.")
    return Figure(
        key="rater_standing",
        shape="ranges",
        title="One rater against the others",
        table=_table(rows),
        caption=f"How far apart two marks for one item are. Less is better. {INTERVALS}",
        x=Axis("value", "Average difference"),
        y=Axis("rater"),
        low="low",
        high="high",
        extras=("Items",),
        guides=(Guide("Same mark", upright=True),),
    )


def rater_leniency(run: MarkAnalysis, view: View) -> Figure:
    if not run.leniency:
        raise Undrawable("The busiest raters share no item with another.")
    return Figure(
        key="rater_leniency",
        shape="ranges",
        title="Who marks higher or lower",
        table=_table(sorted(run.leniency.items(), key=lambda each: -each[1].value)),
        caption=f"Each rater's marks, less the others' mean for the same items. {INTERVALS}",
        x=Axis("value", "Above the others by"),
        y=Axis("rater"),
        low="low",
        high="high",
        extras=("Items",),
        guides=(Guide("In line", upright=True),),
    )


def pair_marks(run: MarkAnalysis, view: View) -> Figure:
    up, across, controls = chosen_pair(run, view, ("Up", "Across"))
    a, b = run.amounts_of(up), run.amounts_of(across)
    both = np.flatnonzero(~np.isnan(a + b))
    items = sample_indices(both)
    thinning = f" Drawn: {len(items):,} of {len(both):,}." if len(items) < len(both) else ""
    first, second = run.quote_rater(up), run.quote_rater(across)
    return Figure(
        key="pair_marks",
        shape="points",
        title=f"The marks of {first} and {second}",
        table=pd.DataFrame({"series": "items", "first": a[items], "second": b[items]}),
        caption=f"Each dot is an item; {first} marked one above the line higher.{thinning}",
        x=Axis("second", across),
        y=Axis("first", up),
        by="series",
        series=(Series("items"),),
        guides=(Guide("Same mark", 0, 1),),
        hover=("first", "second"),
        controls=controls,
    )


def disputed_marks(run: MarkAnalysis, view: View) -> Figure:
    items, limit = run.disputed, format_amount(run.dispute_limit, 2)
    if not len(items):
        raise Undrawable(f"On no item do the marks differ by more than {limit} on average.")
    summary = {"Middle mark": run.counted.medians[items], "Difference": run.marks.gaps[items]}
    caption = f"Their marks differ by more than {limit} on average. The widest gaps come first."
    if run.on_trial:
        caption += f" The middle mark leaves out {run.quote_rater(run.on_trial)}."
    return disputed_table(run, items, summary, run.amounts_of, caption)
