"""Whether a row's place in the file shows in both its inputs and its answer."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from foldwise_core.design.context import (
    CheckContext,
    column_values,
    is_coded,
    outcome_signals,
    resemblance,
    sum_of_squares,
)
from foldwise_core.splitting.consecutive import file_sections
from foldwise_core.tasks import Task

_FEWEST_ROWS = 50
_MOST_PAIRS = 2_000
_MOST_COLUMNS = 100
_LEAST_RESEMBLANCE = 0.2
_SIGNIFICANT = 0.01


def columns_that_follow_the_order(context: CheckContext) -> list[str]:
    """The inputs that are alike in neighbouring rows, most alike first, if the answers are too."""
    study, rows = context.study, context.rows
    assert study.actual is not None
    sections = file_sections(study)
    if study.design.subjects is not None:  # rows of one subject are kept together already
        first = np.sort(np.unique(study.design.subjects[rows], return_index=True)[1])
        rows, sections = rows[first], sections[first]
    if len(rows) < _FEWEST_ROWS:
        return []
    if study.task is Task.REGRESSION and is_sorted(study.actual[rows]):
        return []  # no model can reach answers beyond those it has seen
    one_class_each = study.task is Task.CLASSIFICATION and (
        pd.Series(study.actual[rows]).groupby(sections).nunique().max() == 1
    )
    if not one_class_each and not _answers_follow_the_order(
        study.task, study.actual[rows], sections
    ):
        return []
    if study.task is Task.CLASSIFICATION:
        sections = sections * len(study.classes) + study.actual[rows]
    near = _neighbours(rows, sections)
    shuffled = context.random().permutation(len(rows))
    far = _neighbours(rows[shuffled], sections[shuffled])
    likeness = {}
    for column in context.inputs[:: len(context.inputs) // _MOST_COLUMNS + 1]:
        close, usual = (
            resemblance(
                column_values(column, pairs.ravel()),
                is_coded(column),
                *np.arange(pairs.size).reshape(2, -1),
            )
            for pairs in (near, far)
        )
        if close - max(usual, 0) >= max(_LEAST_RESEMBLANCE, 3.5 / np.sqrt(near.shape[1] or 1)):
            likeness[column.name] = close - usual
    return sorted(likeness, key=likeness.__getitem__, reverse=True)


def is_sorted(values: np.ndarray) -> bool:
    """Whether many different values rise, or fall, nearly all the way."""
    steps = np.sign(np.diff(values[~np.isnan(values)]))
    return bool(np.abs(steps).sum() >= 10 and abs(steps.sum()) >= 0.9 * np.abs(steps).sum())


def _neighbours(rows: np.ndarray, sections: np.ndarray) -> np.ndarray:
    """Two lines of rows: some rows, and the next of the same section."""
    order = np.argsort(sections, kind="stable")
    same = np.flatnonzero(sections[order[:-1]] == sections[order[1:]])
    same = same[:: len(same) // _MOST_PAIRS + 1]
    return rows[np.array([order[same], order[same + 1]])]


def _answers_follow_the_order(task: Task, actual: np.ndarray, sections: np.ndarray) -> bool:
    """Whether stretches of a section differ in their answers: F tests at three lengths."""
    answers = outcome_signals(task, actual)
    place = pd.Series(sections).groupby(sections).cumcount().to_numpy()
    size, parts = len(actual), len(np.unique(sections))
    for length in (3, int(np.sqrt(size)), size // 8):
        stretches = pd.factorize(sections * size + place // length)[0]
        between, within = stretches.max() + 1 - parts, size - stretches.max() - 1
        for answer in answers:
            total, left = sum_of_squares(answer, sections), sum_of_squares(answer, stretches)
            if total <= 0 or min(between, within) < 1:
                continue
            ratio = (total - left) / between / max(left / within, 1e-12)
            explained = 1 - (left / within) / (total / (size - parts))
            if explained >= 0.002 and fdtrc(between, within, ratio) < _SIGNIFICANT / len(answers):
                return True
    return False
