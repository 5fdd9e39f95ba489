"""What follows from the user's answers to the questions that no table can answer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.checks.context import column_values, is_coded, rank_transform
from foldwise_core.data.table import Column
from foldwise_core.findings import Finding, Fix
from foldwise_core.scoring.scored_run import ScoredRun
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, quote

_ASKED = 3  # columns, and as many as two of free text
_CELLS = 2_000_000
_BANDS = 8


def top_inputs(study: Study) -> tuple[str, ...]:
    """The inputs to ask about: those most closely tied to the target, each taken alone."""
    if study.actual is None or not study.task.needs_target or not len(study.rows):
        return ()
    most = int(np.clip(_CELLS // max(len(study.inputs), 1), 300, 5_000))
    rows = np.random.default_rng(0).choice(study.rows, min(most, len(study.rows)), replace=False)
    actual = study.actual[rows]
    if study.task == Task.REGRESSION:
        actual = rank_transform(actual)[:, None]
    elif actual.ndim == 1:
        actual = actual[:, None] == np.unique(actual)
    target = actual[:, np.argsort(-actual.var(axis=0))[:10]].astype(float)
    target -= target.mean(axis=0)
    columns = [study.table[name] for name in study.inputs]
    ties = {c.name: _association(c, rows, target) for c in columns if c.kind != "text"}
    text = [column.name for column in columns if column.kind == "text"]
    late = [name for name in study.recipe.judging.late_inputs if name in study.inputs]
    top = sorted(ties, key=ties.__getitem__, reverse=True)[:_ASKED]
    return tuple(dict.fromkeys((*top, *text[:2], *late)))


def _association(column: Column, rows: np.ndarray, target: np.ndarray) -> float:
    """The variation of the centred target that the column's bands explain, less that of chance."""
    values = column_values(column, rows)
    if not is_coded(column):
        values = np.where(np.isnan(values), np.nan, np.floor(rank_transform(values) * _BANDS))
    band = pd.factorize(values, use_na_sentinel=False)[0]
    sizes = np.bincount(band)
    between = sum((np.bincount(band, each) ** 2 / sizes).sum() for each in target.T)
    return float(between - (len(sizes) - 1) * (target**2).sum() / len(rows))


def late_inputs(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    late = tuple(name for name in run.scoring.late_inputs if name in run.study.inputs)
    if late:
        yield Finding(
            code="late_input",
            level="serious",
            seen=f"You would not have {join_words(map(quote, late))} when predicting, yet the "
            "models were tested with every input.",
            why="In use, the model may do much worse than it does here.",
            advice="Leave out what is only known afterwards.",
            column=late[0],
            fix=Fix(label=f"Leave out {join_words(quote(n, 24) for n in late)}", ignore=late),
        )


def balanced_classes(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    scoring, positive = run.scoring, run.quote_class(str(run.scoring.positive))
    if scoring.balancing == "added":
        yield Finding(
            code="balanced_classes",
            level="serious",
            seen="Rows were copied or made up to balance the classes, and the score counts them.",
            why="They resemble the rows that they were made from, so a model can seem to predict "
            "what it has only memorised.",
            advice="Open the file as it was before they were added.",
        )
    elif scoring.balancing == "sampled" and scoring.prevalence is None:
        yield Finding(
            code="balanced_classes",
            level="warning",
            seen=f"Rows were sampled by class, and the real share of {positive} is not given.",
            why="Precision, accuracy and the probabilities hold only for this sample's mix. "
            "Recall and ROC AUC do not depend on it.",
            advice="Give the real share, to see how many flags would be right.",
        )


def picked_inputs(run: ScoredRun, chosen: str) -> Iterator[Finding]:
    if run.scoring.inputs_picked:
        yield Finding(
            code="picked_inputs",
            level="serious",
            seen="The inputs were picked by looking at the rows that also test the model.",
            why="Among many columns some match the outcome by luck, and testing on the same rows "
            "cannot show that. The score may be far too high.",
            advice="Test on rows that had no part in the picking."
            if run.results.recipe.given
            else "Open a file with every candidate column and set Best inputs under More options, "
            "which picks within each fold. Or test on rows that had no part in the picking.",
        )
