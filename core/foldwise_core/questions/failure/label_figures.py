"""Doubtful labels, with the text or values to judge them by."""

from __future__ import annotations

import numpy as np
import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.figure import Figure, View
from foldwise_core.questions.drawing import Undrawable, unused_name
from foldwise_core.questions.failure.format_groups import describe_label_issues
from foldwise_core.questions.failure.label_issues import label_issues
from foldwise_core.questions.rows import text_columns
from foldwise_core.study.corrections import corrected_labels

_MOST_HARD_ROWS = 200


def has_doubtful_labels(run: Analysis) -> bool:
    found = label_issues(run)
    return found is not None and len(found[1].row) > 0


def doubtful_labels(run: Analysis, view: View) -> Figure:
    """The same for every model in view: it is about the data."""
    if run.running:
        raise Undrawable("Labels are checked when the run has ended.")
    found = label_issues(run)
    if found is None:
        raise Undrawable(
            "Checking labels takes at least 50 rows, one case in each, and a probability for "
            "every class."
        )
    model, issues = found
    caption = describe_label_issues(run, issues)
    if not len(issues.row):
        raise Undrawable(caption)
    shown = slice(None if issues.wrong else _MOST_HARD_ROWS)
    rows, table = issues.row[shown], run.study.table
    if len(rows) < len(issues.row):
        caption += f" First {len(rows)} shown."
    classes = np.array(run.predictions(model).classes, dtype=object)
    ours = {
        "Row": run.study.row_numbers(rows),
        "Labelled": classes[issues.actual[shown]],
        "Suggested" if issues.wrong else "Expected": classes[issues.suggested[shown]],
        "Its probability": issues.score[shown],
    }
    if accepted := corrected_labels(run.study):
        ours["Accepted"] = np.where(np.isin(rows, list(accepted)), "yes", "")
    columns = [c for c in table.columns if c.name not in run.results.recipe.targets]
    theirs = {
        column.name: column.values.array.take(rows)
        for column in sorted(columns, key=lambda column: column.kind != "text")
    }
    return Figure(
        key="doubtful_labels",
        shape="table",
        title=f"{'Doubtful labels' if issues.wrong else 'Hard rows'}: {run.title(model)}",
        table=pd.DataFrame(
            {unused_name(name, list(theirs)): x for name, x in ours.items()} | theirs
        ),
        caption=caption,
        prose=text_columns(run),
    )
