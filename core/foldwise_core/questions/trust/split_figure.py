"""A small picture of how the rows are split."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.figure import NEUTRAL, Axis, Figure, Series
from foldwise_core.splitting.splits import describe_split, make_splits, split_constraints
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise

_TITLE = "How the rows are split"
_MOST_FOLDS = 10
_MOST_ROWS = 90
_SERIES = (
    Series("training", "Training", NEUTRAL, faint=True),
    Series("test", "Test", 0, dash=1, strong=True),
    Series("sealed", "Sealed", 1, dash=3),
)


def split_figure(study: Study) -> Figure:
    """One line of dots for each fold."""
    splits = make_splits(study)
    if study.task is Task.CLUSTERING:
        reason = "Clustering does not split the rows: it groups all of them."
        return Figure("split", "points", _TITLE, pd.DataFrame(), empty=reason)

    rows = np.sort(np.r_[study.rows, study.test_rows, study.sealed_rows])
    shown = [split for split in splits if split.repeat == 0]
    times = split_constraints(study).times
    if times is not None and study.recipe.split in ("time", "holdout"):
        rows, order = rows[np.argsort(times[rows], kind="stable")], "from early to late"
    else:  # by the fold that tests them, so that each fold's test rows form a block
        turn = np.full(len(study.table), -1)
        turn[study.sealed_rows] = len(shown)
        for split in shown:
            turn[split.test] = split.fold
        rows, order = rows[np.argsort(turn[rows], kind="stable")], "sorted by fold"
        if len(shown) > _MOST_FOLDS:
            order += f" (the first {_MOST_FOLDS} folds are shown)"
    shown = shown[:_MOST_FOLDS]
    indices = np.unique(((np.arange(_MOST_ROWS) + 0.5) * len(rows) / _MOST_ROWS).astype(int))
    lines = []
    for split in shown:
        for series, members in zip(
            _SERIES, (split.train, split.test, study.sealed_rows), strict=True
        ):
            mine = indices[np.isin(rows[indices], members)]
            lines.append(
                pd.DataFrame({"row": mine + 1, "fold": split.fold + 1, "part": series.name})
            )
    table = pd.concat(lines, ignore_index=True)
    first = "The first fold trains" if len(splits) > 1 else "The model trains"
    return Figure(
        "split",
        "points",
        _TITLE,
        table,
        caption=f"{first} on {pluralise(len(splits[0].train), 'row')} and is tested on "
        f"{len(splits[0].test):,} that it has not seen.",
        source=f"{study.table.name}; {describe_split(study, splits)}",
        x=Axis("row", f"Rows, {order}", whole=True),
        y=Axis("fold", "Fold", (0.5, len(shown) + 0.5), whole=True),
        by="part",
        series=tuple(series for series in _SERIES if (table["part"] == series.name).any()),
        hover=("fold", "part"),
    )
