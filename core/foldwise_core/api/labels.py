"""Accept the suggestions for doubtful labels, and save the corrected table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Event

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.api.projects import OpenProject
from foldwise_core.errors import UserError
from foldwise_core.export.row_files import write_rows
from foldwise_core.questions.failure.label_issues import label_issues
from foldwise_core.recipe import Correction
from foldwise_core.study.corrections import corrected_table, row_checksums


def suggestions(analysis: Analysis) -> dict[int, Correction]:
    """By the row's number, for each label that looks wrong. A row that is only hard has none."""
    found = label_issues(analysis)
    if found is None or not found[1].wrong:
        return {}
    (model, issues), study = found, analysis.study
    classes, rows = analysis.predictions(model).classes, issues.row.tolist()
    every = zip(rows, row_checksums(study, rows), issues.suggested, strict=True)
    made = (Correction(row=row, cells=cells, label=classes[at]) for row, cells, at in every)
    return dict(zip(study.row_numbers(issues.row).tolist(), made, strict=True))


def accept_labels(analysis: Analysis, numbers: Sequence[int]) -> tuple[Correction, ...]:
    """The corrections made so far, with the suggestions for the rows of these numbers."""
    offered = suggestions(analysis)
    if lacking := [number for number in numbers if number not in offered]:
        raise UserError(
            f"The label of row {lacking[0]:,} does not look wrong, so there is no suggestion to "
            "accept. Choose among the rows of suspect_labels.csv."
        )
    every = (*analysis.results.recipe.judging.corrections, *(offered[n] for n in numbers))
    return tuple({each.row: each for each in every}.values())


def with_accepted_labels(opened: OpenProject, typed: Sequence[str]) -> OpenProject:
    """`typed` holds row numbers, or "all"."""
    if not typed:
        return opened
    if not all(text == "all" or text.isdecimal() for text in typed):
        raise UserError('--accept-labels takes row numbers from suspect_labels.csv, or "all".')
    analysis, setup = opened.analysis, opened.project.setup
    numbers = list(suggestions(analysis)) if "all" in typed else list(map(int, typed))
    recipe = setup.recipe.with_scoring(corrections=accept_labels(analysis, numbers))
    return replace(opened, project=opened.project.with_setup(replace(setup, recipe=recipe)))


def save_corrected(analysis: Analysis, path: Path, stop: Event | None = None) -> None:
    study = analysis.study
    write_rows(corrected_table(study), corrected_table(study, as_written=False), path, stop)
