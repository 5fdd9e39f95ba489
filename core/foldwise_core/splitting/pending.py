"""Share the rows whose outcome is not in yet among the folds, to be predicted and not scored."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.preprocessing.sentences.embedding import MOST_TEXTS
from foldwise_core.splitting.splits import Split, split_constraints
from foldwise_core.study.build import NOT_SAMPLED
from foldwise_core.study.pending import rows_without_outcome
from foldwise_core.study.study import Study

MOST_FOR_EACH_TESTED = 3  # more are a list to predict, and would slow the run unasked


def with_pending_rows(study: Study, splits: Sequence[Split]) -> list[Split]:
    """Each such row joins the first fold that tests a row like it, or none if that is not tested.

    So its score comes from the same models as the tested rows' and can be compared with theirs,
    and a period's share of outcomes is about what it is in the file.
    """
    waiting = np.flatnonzero(rows_without_outcome(study))
    if not len(waiting):
        return list(splits)
    first = [split for split in splits if split.repeat == 0]
    if study.recipe.split == "test_file" and not study.recipe.part_column:
        folds = np.where(study.as_read(waiting) >= len(study.data.table), 0, -1)
    else:
        fold_of = np.full(len(study.table), -1)
        for index, split in enumerate(first):
            fold_of[split.test] = index
        folds = _folds_of_like_rows(study, waiting, fold_of)
    if (folds >= 0).sum() > _room(study, sum(len(split.test) for split in first)):
        return list(splits)
    dealt = [replace(split, pending=waiting[folds == index]) for index, split in enumerate(first)]
    return [*dealt, *splits[len(first) :]]


def _folds_of_like_rows(study: Study, waiting: np.ndarray, fold_of: np.ndarray) -> np.ndarray:
    """The fold of the same subject, else of the latest row before, else of a random row."""
    known, constraints = np.r_[study.rows, study.sealed_rows], split_constraints(study)
    random = np.random.default_rng(study.recipe.seed)
    if (times := constraints.times) is None:
        folds = fold_of[random.choice(known, len(waiting))]
    else:
        known = known[np.argsort(times[known], kind="stable")]
        before = np.searchsorted(times[known], times[waiting], side="right") - 1
        folds = np.where(before < 0, -1, fold_of[known[before]])
    if (groups := constraints.subjects) is not None:
        member = np.full(groups.max() + 1, -1)
        member[groups[known]] = known
        same = member[groups[waiting]]
        folds = np.where(same < 0, folds, fold_of[same])
    sampled = len(study.rows) / (len(study.rows) + study.left_out.get(NOT_SAMPLED, 0))
    return np.where(random.random(len(waiting)) < sampled, folds, -1)


def _room(study: Study, tested: int) -> int:
    room = MOST_FOR_EACH_TESTED * tested
    if study.recipe.text_model is None or not study.text_inputs:
        return room
    return min(room, MOST_TEXTS // len(study.text_inputs) - len(study.rows) - len(study.test_rows))
