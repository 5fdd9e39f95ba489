"""What corrected labels do to the score. A model that proposes its own marking is flattered."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.answer import Answer, Heading
from foldwise_core.findings import Finding
from foldwise_core.scoring.format_scores import format_score
from foldwise_core.scoring.metrics.sufficient_stats import get_y_true
from foldwise_core.study.corrections import corrected_labels, corrected_table, labels_before
from foldwise_core.wording import pluralise

_WHY = "Only labels that a model disputed were reviewed, so every correction counts in its favour."


def _score_against(run: Analysis, labels: dict[int, int]) -> str:
    p = run.tested[run.model]
    places = {row: p.classes.index(run.study.classes[label]) for row, label in labels.items()}
    actual = get_y_true(p)
    other = pd.Series(p.row).map(places).fillna(pd.Series(actual)).to_numpy(actual.dtype)
    return format_score(
        run.score, run.card_for(replace(p, actual=other), run.model).value(run.score)
    )


def corrected_here(run: Analysis) -> Iterator[Answer]:
    if labels := corrected_labels(run.study):
        learns = " Predictions do learn from the corrections." if run.study.recipe.trains else ""
        yield Answer(
            question=Heading.FAILURE,
            level="unknown",
            headline=f"{pluralise(len(labels), 'label is', 'labels are')} corrected",
            text=f"Every score keeps the file's own labels. With the corrections, "
            f"{run.score_title} would be {_score_against(run, labels)} in place of "
            f"{format_score(run.score, run.value(run.model))}. {_WHY}{learns}",
            numbers={"corrected": len(labels)},
            figures=("doubtful_labels",),
        )


def corrected_earlier(run: Analysis) -> Iterator[Finding]:
    if labels := labels_before(run.study):
        yield Finding(
            code="corrected_labels",
            level="warning",
            seen=f"{pluralise(len(labels), 'label')} in this file took a model's suggestion, which "
            f"flatters the score. Against the labels as they were, {run.score_title} is "
            f"{_score_against(run, labels)}.",
            why=_WHY,
            advice="For a fair score, have a random sample labelled afresh, and test on that.",
        )


def corrected_rows(run: Analysis) -> pd.DataFrame | None:
    return corrected_table(run.study) if corrected_labels(run.study) else None
