"""Rows that are copies of each other, told apart from rows that match by chance."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.context import CheckContext, column_values
from foldwise_core.findings import Finding, Fix, Level
from foldwise_core.tasks import Task
from foldwise_core.wording import pluralise

_MOST_COMPARED = 80  # columns; a match on more than these is no accident
_REMOVE = Fix("Keep one copy of each row", settings={"drop_duplicates": True})


def _hashed(values: np.ndarray, index: int) -> np.ndarray:
    """A row's key is the sum of these, so that a column is taken out of it by subtraction."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).view(np.uint64)
    return pd.util.hash_array(bits + np.uint64((index + 1) * 0x9E3779B97F4A7C15 % 2**64))


def _shared(keys: np.ndarray) -> np.ndarray:
    return pd.Series(keys).duplicated(keep=False).to_numpy()


def _input_keys(columns: list[Column], rows: np.ndarray) -> np.ndarray:
    """Equal for rows whose inputs are equal. A row is read only until it is unlike the rest."""
    keys, alike = np.zeros(len(rows), dtype=np.uint64), np.arange(len(rows))
    for index, column in enumerate(columns):
        keys[alike] += _hashed(column_values(column, rows[alike]), index)
        if index in (3, 7, 15) or index % 64 == 63:
            alike = alike[_shared(keys[alike])]
            if not len(alike):
                break
    return keys


def _sizes(keys: np.ndarray) -> np.ndarray:
    return np.unique(keys, return_counts=True)[1]


def _by_chance(context: CheckContext, rows: np.ndarray, keys: np.ndarray) -> bool:
    """Where rows match by chance, many more of them differ in just one column.

    A pair that differs in one column would have matched about as often as that column's values do.
    """
    if len(context.inputs) > _MOST_COMPARED:
        return False
    rows = context.random().permutation(rows)[:100_000]
    parts = [
        _hashed(column_values(column, rows), index) for index, column in enumerate(context.inputs)
    ]
    whole, pairs = np.sum(parts, axis=0), len(rows) * (len(rows) - 1) / 2
    exact, from_near, if_unrelated = _matches(whole), np.zeros(2), pairs
    for column, part in zip(context.inputs, parts, strict=True):
        # Nobody writes the same sentence by chance.
        same = 0.0 if column.kind == "text" else _matches(part)[0] / pairs
        if_unrelated *= same
        from_near += (_matches(whole - part) - exact) * min(same, 0.5) / (1 - min(same, 0.5))
    if if_unrelated >= 0.1 and exact[0] <= if_unrelated + 3 * np.sqrt(if_unrelated):
        return True
    sizes = _sizes(keys)
    if len(sizes) >= 10 and np.gcd.reduce(sizes) > 1:
        return False  # every row is there twice, or three times
    few_patterns = exact[0] >= pairs / 25 and len(sizes) < len(keys) / 4
    return bool(few_patterns or (exact[0] and (from_near >= 0.5 * exact).any()))


def _matches(keys: np.ndarray) -> np.ndarray:
    """The number of equal pairs, and of rows that repeat an earlier one."""
    sizes = _sizes(keys)
    return np.array([(sizes * (sizes - 1)).sum() / 2, (sizes - 1).sum()])


def _level(share: float) -> Level:
    return "serious" if share >= 0.1 else "warning" if share >= 0.01 else "note"


def check_duplicates(context: CheckContext) -> Iterator[Finding]:
    study, size = context.study, len(context.rows)
    rows = np.r_[study.rows, study.test_rows]
    if not context.inputs or size < 2:
        return
    keys = _input_keys(context.inputs, rows)
    alike = _shared(keys)
    if not alike.any() or _by_chance(context, rows, keys):
        return
    if context.constraints is None:
        context.constraints = np.zeros(len(study.table), dtype=np.uint64)
        context.constraints[rows] = keys
    frame = pd.DataFrame({"row": rows[alike], "inputs": keys[alike], "answer": np.uint64(0)})
    if study.actual is not None:
        answers = pd.DataFrame(study.actual[rows[alike]])
        frame["answer"] = pd.util.hash_pandas_object(answers, index=False).to_numpy()
    frame["first"] = frame.groupby(["inputs", "answer"])["row"].transform("first")
    tested = frame["row"].isin(study.test_rows)
    copied = frame["row"] != frame["first"]
    context.is_copy[frame["row"][copied]] = True
    yield from _within(context, frame[copied & ~tested])
    yield from _across(context, frame[tested & frame["first"].isin(study.rows)])
    if study.task.has_classes:
        yield from _conflicts(context, frame[~tested])


def _example(context: CheckContext, frame: pd.DataFrame) -> list[str]:
    pair = frame[["row", "first"]].iloc[0].to_numpy()
    return [f"{number:,}" for number in context.study.row_numbers(pair)]


def _within(context: CheckContext, frame: pd.DataFrame) -> Iterator[Finding]:
    study = context.study
    moments = study.design.times if study.recipe.split in ("time", "holdout") else None
    for together in (study.design.subjects, study.design.folds, moments):
        if together is not None:  # copies that stay on one side of every split do no harm
            frame = frame[together[frame["row"]] != together[frame["first"]]]
    if frame.empty:
        return
    copy, first = _example(context, frame)
    level = _level(len(frame) / len(study.rows))
    why = "A model that has seen one copy is tested on another, so it scores by memory."
    if study.task is Task.CLUSTERING or len(study.test_rows):
        level, why = "note", "Each such row counts more than once."
    elif level == "note":
        why = "So few hardly move the score."
    yield Finding(
        "duplicates",
        level,
        f"Of {pluralise(len(study.rows), 'row')}, {len(frame):,} "
        f"{'is a copy' if len(frame) == 1 else 'are copies'} of an earlier row in every column "
        f"that is used: row {copy} repeats row {first}.",
        why,
        "Keep one copy of each, unless they really are separate cases.",
        fix=_REMOVE,
    )


def _across(context: CheckContext, frame: pd.DataFrame) -> Iterator[Finding]:
    if (subjects := context.study.design.subjects) is not None:  # those are not trained on
        frame = frame[subjects[frame["row"]] != subjects[frame["first"]]]
    if frame.empty:
        return
    copy, first = _example(context, frame)
    tested = len(context.study.test_rows)
    level = _level(len(frame) / tested)
    yield Finding(
        "duplicates",
        level,
        f"The training data also holds {len(frame):,} of the test file's "
        f"{pluralise(tested, 'row')}: test row {copy} is training row {first}.",
        "So few hardly move the score."
        if level == "note"
        else "A model can answer them from memory, so the score is too good.",
        "Leave them out of the test.",
        fix=_REMOVE,
    )


def _conflicts(context: CheckContext, frame: pd.DataFrame) -> Iterator[Finding]:
    frame = frame[frame.groupby("inputs")["answer"].transform("nunique") > 1]
    if frame.empty:
        return
    pair = frame[frame["inputs"] == frame["inputs"].iloc[0]].drop_duplicates("answer")
    one, other = context.study.row_numbers(pair["row"].to_numpy()[:2])
    yield Finding(
        "conflicting_labels",
        "warning" if len(frame) >= 0.01 * len(context.rows) else "note",
        f"{pluralise(len(frame), 'row')} have the same inputs as another row but a different "
        f"answer, such as rows {one:,} and {other:,}.",
        "No model can get both of such a pair right.",
        "Check whether the answers are mistaken, or a column that tells them apart is missing.",
        context.recipe.targets[0],
    )


def copied_predictions(context: CheckContext) -> Iterator[Finding]:
    """A file that was saved two or more times over. A few equal rows are usual among scores."""
    study = context.study
    if study.design.subjects is not None or context.recipe.count:
        return
    sizes = _sizes(_input_keys(list(study.table.columns), context.rows))
    values, counts = np.unique(sizes, return_counts=True)
    usual = values[counts.argmax()]
    # By chance, the numbers of equal rows would spread on both sides of the commonest.
    if usual > 1 and len(sizes) >= 30 and np.mean(sizes % usual == 0) >= 0.9:
        yield Finding(
            code="duplicates",
            level="warning",
            seen=f"Nearly every row is in the file {pluralise(usual, 'time')}.",
            why="Copies are no further evidence, and would make the ranges too narrow.",
            fix=_REMOVE,
        )
