"""The final test set: rows that take no part in developing a model."""

from __future__ import annotations

import numpy as np

from foldwise_core.errors import UserError
from foldwise_core.splitting.splits import (
    Split,
    choose_holdout,
    drop_future_rows,
    drop_shared_subjects,
    split_constraints,
)
from foldwise_core.study.study import Study


def choose_sealed(study: Study, share: float) -> np.ndarray:
    """Whole subjects, the latest where there are times, and otherwise each class in proportion."""
    if study.sources is not None:
        raise UserError(
            "A counted row cannot be partly sealed. For a final test, give each case a row of its "
            "own, or test on a separate file."
        )
    rows = np.union1d(study.rows, study.sealed_rows)
    # Not the recipe's own seed, which would seal the rows that a hold-out has already tested on.
    sealed = choose_holdout(rows, split_constraints(study), share, study.recipe.seed + 1)
    if not 0 < len(sealed) < len(rows):
        raise UserError(
            "These rows cannot be parted: there is only one subject or one moment. "
            "Choose another group or time column."
        )
    return sealed


def make_final_split(study: Study) -> Split:
    """Subjects and times count even if they were chosen after the rows were sealed."""
    sealed, constraints = study.sealed_rows, split_constraints(study)
    if not len(sealed):
        raise UserError("No rows are sealed. Set aside a final test set first, then run again.")
    train = drop_future_rows(
        drop_shared_subjects(study.rows, sealed, constraints), sealed, constraints
    )
    if len(train) < len(study.rows) / 4:
        raise UserError(
            "Most development rows share a subject with the sealed rows or come after them, so a "
            "final test would not be fair. Seal the rows again, now that groups and time are set."
        )
    return Split(0, 0, sealed, train)
