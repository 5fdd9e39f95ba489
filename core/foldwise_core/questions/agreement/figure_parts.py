"""What the figures of raters' labels and of their marks share."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import pandas as pd

from foldwise_core.figure import Control, Figure, View
from foldwise_core.questions.agreement.rater_analysis import RaterAnalysis
from foldwise_core.questions.drawing import Undrawable, make_control, offered_controls, unused_name
from foldwise_core.questions.rows import column_cells, text_columns

INTERVALS = "Whiskers are 95% intervals."
_MOST_SHOWN = 12  # raters with a column of their own in the disputed items


def chosen_pair(
    run: RaterAnalysis, view: View, titles: tuple[str, str]
) -> tuple[str, str, tuple[Control, ...]]:
    """Two raters who share an item, and the controls that choose them."""
    raters = sorted(run.ratings.raters, key=lambda name: name != run.on_trial)
    first = make_control(view, "first_rater", titles[0], {name: name for name in raters})
    others = {name: name for name in raters if name != first.chosen}
    second = make_control(view, "second_rater", titles[1], others)
    controls = offered_controls(first, second)
    if not ((run.codes_of(first.chosen) >= 0) & (run.codes_of(second.chosen) >= 0)).any():
        raise Undrawable("These two rated no item in common.", controls)
    return first.chosen, second.chosen, controls


def disputed_table(
    run: RaterAnalysis,
    items: np.ndarray,
    summary: dict[str, np.ndarray],
    ratings_of: Callable[[str], np.ndarray],
    caption: str,
) -> Figure:
    """The items' rows: the summary, each rater's rating, and the data's other columns."""
    study, rows = run.study, run.ratings.rows[items]
    ours = {"Row": study.row_numbers(rows), **summary}
    shown = sorted(run.paired_raters, key=lambda name: name != run.on_trial)[:_MOST_SHOWN]
    theirs: dict[str, object] = {name: ratings_of(name)[items] for name in shown}
    for column in study.table.columns:
        if study.role(column.name) != "rater":
            theirs[unused_name(column.name, shown)] = column_cells(column, rows)
    return Figure(
        key="disputed_items",
        shape="table",
        title=f"Disputed items: {len(items):,}",
        table=pd.DataFrame({unused_name(n, list(theirs)): x for n, x in ours.items()} | theirs),
        caption=caption,
        prose=tuple(name for name in text_columns(run) if name in theirs and name not in shown),
    )
