"""Whether a score for every class of every row will make the export very large."""

from __future__ import annotations

from collections.abc import Iterator

from foldwise_core.design.context import CheckContext
from foldwise_core.findings import Finding
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise

MANY_CLASSES = 50
LARGE_BYTES = 100e6
_BYTES_PER_SCORE = 20  # at full precision; a score of exactly 0 takes 2


def large_export(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    if len(study.classes) < MANY_CLASSES:
        return
    rows = {
        "holdout": recipe.test_share * len(study.rows) * recipe.repeats,
        "test_file": len(study.test_rows),
        "kfold": len(study.rows) * recipe.repeats,
    }.get(recipe.split, len(study.rows))
    size = rows * len(study.classes) * (len(recipe.models) + 1) * _BYTES_PER_SCORE
    if size >= LARGE_BYTES:
        noun = "labels" if study.task is Task.MULTILABEL else "classes"
        yield Finding(
            code="large_export",
            level="warning",
            seen=f"With {len(study.classes):,} {noun}, the exported predictions.csv could reach "
            f"about {float(f'{size / 1e6:.2g}'):,.0f} MB.",
            why=f"It holds every row's score for each of them, from the baseline and "
            f"{pluralise(len(recipe.models), 'model')}.",
            advice=f"For a smaller file, run fewer models, or merge {noun} that are alike.",
            column=recipe.targets[0],
        )
