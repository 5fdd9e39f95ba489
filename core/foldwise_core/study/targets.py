"""From target columns to the answers that a task predicts."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.data.values.kinds import convert_kind
from foldwise_core.data.values.labels import to_labels
from foldwise_core.errors import UserError
from foldwise_core.study.magnitude import check_not_huge, check_not_tiny
from foldwise_core.tasks import Task
from foldwise_core.wording import join_words, pluralise, quote

MOST_CLASSES = 1_000
YES = frozenset({"1", "true", "yes", "y", "t", "x"})
NO = frozenset({"0", "false", "no", "n", "f", "-1"})


@dataclass(frozen=True, eq=False)
class EncodedTarget:
    classes: tuple[str, ...]
    values: np.ndarray | None
    known: np.ndarray  # whether each row can take part


def natural_order(label: str) -> tuple[int, float, list[tuple[int, str]], str]:
    """Numbers by value, then words in the order that a person would give: G2 before G10."""
    if re.fullmatch(r"-?\d+(\.\d+)?", label):
        return 0, float(label), [], label
    parts = re.findall(r"(\d{1,18})|(\D+)", label.casefold())
    return 1, 0.0, [(int(digits or -1), word) for digits, word in parts], label


def is_yes_no(column: Column) -> bool:
    if column.kind not in ("number", "category") or column.values.nunique() > 6:
        return False
    return {str(label).casefold() for label in to_labels(column).dropna().unique()} <= YES | NO


def encode_yes_no(column: Column) -> np.ndarray:
    """1 for yes, 0 for no and NaN for missing."""
    values = to_labels(column)
    words = [str(label).casefold() for label in values.cat.categories]
    odd = [a for a, word in zip(values.cat.categories, words, strict=True) if word not in YES | NO]
    if odd:
        raise UserError(
            f"Column {quote(column.name)} holds {join_words(map(quote, odd), 3)}, but a label "
            "column must hold yes and no, true and false, or 1 and 0. Rename its values or "
            "choose others."
        )
    # A column of ticks has no word for no: its blanks say it.
    blank = 0.0 if words == ["x"] else np.nan
    return np.array([*(float(word in YES) for word in words), blank])[values.cat.codes.to_numpy()]


def split_tags(cells: Sequence[str]) -> list[list[str]]:
    """Read "a; b", "a|b", "['a', 'b']" and "<a><b>", with one separator for the whole column."""
    bare = [re.sub(r"[\]>]\s*[\[<]", "|", cell).strip("[]{}<> ") for cell in cells]
    bare = [text[1:-1] if re.fullmatch(r"\([^()]*\)", text) else text for text in bare]
    separator = max("|;,", key=lambda mark: sum(mark in text for text in bare))
    tags = [[tag.strip(" '\"") for tag in text.split(separator)] for text in bare]
    return [[tag for tag in row if tag] for row in tags]


def _within_limit(column: Column, classes: Sequence[str]) -> tuple[str, ...]:
    if len(classes) > MOST_CLASSES:
        raise UserError(
            f"Column {quote(column.name)} has {pluralise(len(classes), 'different value')}, and "
            f"the limit is {MOST_CLASSES:,} classes. Choose another target, or predict it as a "
            "number."
        )
    return tuple(sorted(classes, key=natural_order))


def _only(columns: Sequence[Column]) -> Column:
    if len(columns) > 1:
        raise UserError(
            f"This task has one target, but {join_words(quote(c.name) for c in columns)} were "
            "given. Keep one of them, or predict several labels."
        )
    return columns[0]


def _classes(columns: Sequence[Column], kept: np.ndarray) -> EncodedTarget:
    column = _only(columns)
    values = to_labels(column)
    classes = _within_limit(column, [str(label) for label in values[kept].dropna().unique()])
    codes = pd.Index(classes).get_indexer(values.cat.categories)
    indices = np.append(codes, -1).astype(np.int32)[values.cat.codes.to_numpy()]
    return EncodedTarget(classes, indices, indices >= 0)


def _numbers(columns: Sequence[Column], kept: np.ndarray) -> EncodedTarget:
    column = _only(columns)
    values = convert_kind(column, "number").values.to_numpy(dtype=float)
    known = np.isfinite(values)
    if known.sum() < column.values.notna().sum() / 2:
        raise UserError(
            f"Column {quote(column.name)} holds values such as "
            f"{quote(column.values[~known].dropna().iloc[0])}, which are not numbers. "
            "Predict it as a category, or choose another target."
        )
    check_not_huge(column.name, values[kept])
    check_not_tiny(column.name, values[kept])
    return EncodedTarget((), values, known)


def _several_labels(columns: Sequence[Column], kept: np.ndarray) -> EncodedTarget:
    if len(columns) > 1:
        ticks = np.column_stack([encode_yes_no(column) for column in columns])
        return EncodedTarget(
            tuple(c.name for c in columns), ticks == 1, ~np.isnan(ticks).any(axis=1)
        )
    values = to_labels(columns[0])
    tags = split_tags([str(cell) for cell in values.cat.categories])
    classes = _within_limit(columns[0], list({tag for row in tags for tag in row}))
    index = {label: i for i, label in enumerate(classes)}
    by_cell = np.zeros((len(tags) + 1, len(classes)), dtype=bool)
    for i, row in enumerate(tags):
        by_cell[i, [index[tag] for tag in row]] = True
    codes = values.cat.codes.to_numpy()
    return EncodedTarget(classes, by_cell[codes], codes >= 0)


def _known_groups(columns: Sequence[Column], kept: np.ndarray) -> EncodedTarget:
    everyone = np.ones(len(kept), dtype=bool)
    if not columns:
        return EncodedTarget((), None, everyone)
    known = _classes(columns, kept)
    return EncodedTarget(known.classes, known.values, everyone)


TARGET_ENCODERS: dict[Task, Callable[[Sequence[Column], np.ndarray], EncodedTarget]] = {
    Task.CLASSIFICATION: _classes,
    Task.MULTILABEL: _several_labels,
    Task.REGRESSION: _numbers,
    Task.CLUSTERING: _known_groups,
}
