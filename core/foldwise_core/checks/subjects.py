"""Several rows from one patient, customer or machine.

A plain category repeats too. A subject is known by its name, or by rows that resemble each other
across many inputs and share their answers.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.checks.columns import ID_WORDS
from foldwise_core.checks.copies import input_keys
from foldwise_core.checks.evidence import (
    Evidence,
    are_whole,
    beyond_chance,
    cells,
    is_coded,
    resemblance,
)
from foldwise_core.checks.times import named_as_time
from foldwise_core.data.table import Column
from foldwise_core.findings import Finding, Fix, Level
from foldwise_core.outside.names import vocabulary, words
from foldwise_core.study.rows import subjects
from foldwise_core.study.study import Study
from foldwise_core.wording import counted, quoted

_SUBJECTS = vocabulary(
    "patient subject subj participant person individual respondent volunteer customer cust client "
    "user member student pupil employee household speaker donor player athlete borrower animal "
    "mouse specimen device machine account mrn pid"
)
_CODE = re.compile(r"[A-Za-z]{0,12}[-_ #]?\d+|[0-9a-f-]{8,}")
_STEMMED = re.compile(r"\S+[-_./ :#][^-_./ :#]+")
_MOST_ROWS = 20_000
_MOST_COLUMNS = 40


@dataclass(frozen=True, eq=False)
class _Subject:
    column: Column
    stem: bool
    codes: np.ndarray  # for each row of the table
    strength: float
    shares_answers: bool


def repeated_subjects(evidence: Evidence) -> Iterator[Finding]:
    study, recipe = evidence.study, evidence.recipe
    if recipe.split == "time" or (recipe.given and recipe.group):
        return
    aside = {*recipe.targets, *evidence.explained, recipe.time, recipe.fold_column, recipe.count}
    columns = [
        column
        for column in study.table.columns
        if column.kind in ("id", "category", "number") and column.name not in aside
    ]
    if len(columns) > 2 * _MOST_COLUMNS:
        middle = columns[_MOST_COLUMNS:-_MOST_COLUMNS]
        named = [column for column in middle if _named_as_subject(column.name)][:_MOST_COLUMNS]
        columns = [*columns[:_MOST_COLUMNS], *named, *columns[-_MOST_COLUMNS:]]
    found = [
        subject
        for column in columns
        for stem in ((False, True) if _has_stems(column) else (False,))
        if (subject := _examined(evidence, column, stem))
    ]
    if found:
        best = max(found, key=lambda subject: subject.strength)
        evidence.explained.add(best.column.name)
        evidence.ties = np.where(best.codes < 0, -1 - np.arange(len(best.codes)), best.codes)
        yield _finding(evidence, best)


def _named_as_subject(name: str) -> bool:
    said = [word for word in words(name) if word not in ID_WORDS | {"name"}]
    return bool(said) and not _SUBJECTS.isdisjoint({said[-1], said[-1].removesuffix("id")})


def _spellings(column: Column) -> list[str]:
    return column.values.array.categories[:50].tolist() if is_coded(column) else []


def _has_stems(column: Column) -> bool:
    names = _spellings(column)
    coded = column.kind == "id" or all(re.search(r"\d", name) for name in names)
    return len(names) >= 10 and coded and all(map(_STEMMED.fullmatch, names))


def _looks_like_id(column: Column) -> bool:
    names, said = _spellings(column), words(column.name)
    named = bool(said) and (said[-1] in ID_WORDS or said[-1] == "name")
    return named or column.kind == "id" or (bool(names) and all(map(_CODE.fullmatch, names)))


def _examined(evidence: Evidence, column: Column, stem: bool) -> _Subject | None:
    named, like_id = _named_as_subject(column.name), _looks_like_id(column)
    if not is_coded(column) and not are_whole(cells(column, evidence.glance)):
        return None
    if not named and (not evidence.inputs or named_as_time(column.name)):
        return None
    fewest = 5 if named and like_id else 10 if named or like_id else 15
    if is_coded(column) and len(column.values.array.categories) < fewest:
        return None
    everywhere = cells(column, np.arange(len(column.values)))
    if stem and not _stems_repeat(column):
        return None
    codes = subjects(column, stem=True) if stem else pd.factorize(everywhere)[0]
    codes = np.where(np.isnan(everywhere), -1, codes)
    rows = evidence.rows[codes[evidence.rows] >= 0]
    levels = np.count_nonzero(np.bincount(codes[rows]))
    if levels < fewest or len(rows) < 0.5 * len(evidence.rows):
        return None
    tested = evidence.study.test_rows[codes[evidence.study.test_rows] >= 0]
    if not _is_split(evidence.study, codes, rows):
        return None
    rows = np.r_[rows, tested]
    if len(rows) < (1.05 if named else 1.5) * np.count_nonzero(np.bincount(codes[rows])):
        return None
    if len(rows) > _MOST_ROWS:  # whole subjects are dropped, so that the rest still repeat
        rows = rows[codes[rows] % min(len(rows) // _MOST_ROWS + 1, levels // fewest) == 0]
    rows = evidence.random().permutation(rows)[:_MOST_ROWS]
    a, b = _pairs(codes, rows)
    answers = evidence.target_resemblance(a, b)
    shares_answers = beyond_chance(answers, len(a), 0.1)
    if named and not stem:
        return _Subject(column, stem, codes, 2 + answers, shares_answers)
    if not like_id and not beyond_chance(answers, len(a), 0.3):
        return None
    # Copied rows make every column look like a subject.
    a, b = _pairs(codes, rows[~pd.Series(input_keys(evidence.inputs, rows)).duplicated()])
    likeness = _input_resemblance(evidence, column, a, b)
    least = 0.45 if not like_id or not shares_answers else 0.2
    if not beyond_chance(likeness, len(a), least) and not (
        stem and answers >= 0.9 and shares_answers
    ):
        return None
    if not is_coded(column) and not like_id and _is_a_scale(evidence, column, rows):
        return None
    return _Subject(column, stem, codes, like_id + (answers + likeness) / 2, shares_answers)


def _stems_repeat(column: Column) -> bool:
    """Asked of part of a long column first, since cutting a million IDs takes seconds."""
    names = column.values.array.categories
    if len(names) <= _MOST_ROWS:
        return True
    part = Column(column.name, column.kind, pd.Series(pd.Categorical(names[:_MOST_ROWS])))
    return 10 <= subjects(part, stem=True).max() + 1 < _MOST_ROWS


def _is_split(study: Study, codes: np.ndarray, rows: np.ndarray) -> bool:
    """Whether a subject's rows can end up in both training and test."""

    def within(inner: np.ndarray, outer: np.ndarray) -> bool:
        home = np.zeros(inner.max() + 1, dtype=np.int64)
        home[inner[rows]] = outer[rows]
        return bool((home[inner[rows]] != outer[rows]).mean() < 0.02)

    if len(study.test_rows):
        return bool(np.isin(codes[study.test_rows], codes[rows]).mean() >= 0.02)
    if study.groups is not None:
        # Once the user has named the subjects, only a grouping that holds theirs is worth a word.
        return within(study.groups, codes) and not within(codes, study.groups)
    return study.folds is None or bool(study.recipe.given) or not within(codes, study.folds)


def _pairs(codes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = rows[np.argsort(codes[rows], kind="stable")]
    same = np.flatnonzero(codes[rows[:-1]] == codes[rows[1:]])
    same = same[:: len(same) // 2_000 + 1]
    return rows[same], rows[same + 1]


def _input_resemblance(evidence: Evidence, column: Column, a: np.ndarray, b: np.ndarray) -> float:
    """The mean over the other inputs. One alone says too little, unless the column is an ID."""
    others = [other for other in evidence.inputs if other is not column and other.kind != "text"]
    rows, first = np.r_[a, b], np.arange(len(a))
    each = np.array(
        [
            resemblance(cells(other, rows), is_coded(other), first, first + len(a))
            for other in others[:: len(others) // 24 + 1]
        ]
    )
    each = each[~np.isnan(each)]
    return float(each.mean()) if len(each) >= (1 if _looks_like_id(column) else 2) else 0.0


def _is_a_scale(evidence: Evidence, column: Column, rows: np.ndarray) -> bool:
    """Rows with the next age resemble each other too. Those of the next patient number do not."""
    first = np.unique(cells(column, rows), return_index=True)[1]
    a, b = rows[first[:-1]], rows[first[1:]]
    return _input_resemblance(evidence, column, a, b) >= 0.25


def _finding(evidence: Evidence, subject: _Subject) -> Finding:
    name, study, codes = subject.column.name, evidence.study, subject.codes
    known = codes[study.rows][codes[study.rows] >= 0]
    sizes = np.bincount(known)
    what = f"Column {quoted(name)}"
    if subject.stem:
        example = subject.column.values.iloc[study.rows].dropna().iloc[0]
        what = f"Without its last part, an ID such as {quoted(example)} in {quoted(name)}"
    level: Level = "serious" if subject.shares_answers and not study.recipe.given else "warning"
    if len(study.test_rows):
        shared = np.isin(codes[study.test_rows], known).sum()
        return Finding(
            "repeated_subjects",
            level,
            f"{what} seems to name subjects, and those of {counted(shared, 'test row')} are also "
            "in the training data.",
            "A model can recognise a subject that it has seen, so it will do worse on new ones.",
            "If the model is meant for new subjects, make a test file of other subjects.",
            name,
        )
    settings: dict[str, object] = {"group": name, "group_stem": subject.stem}
    if study.recipe.split == "column" and not study.recipe.given:
        settings |= {"split": "kfold", "fold_column": None}
    return Finding(
        "repeated_subjects",
        level,
        f"{what} seems to name subjects: {counted(len(known), 'row')} come from "
        f"{np.count_nonzero(sizes):,} of them, with up to {sizes.max():,} rows each"
        + (", and a subject's rows tend to share their answer." if subject.shares_answers else "."),
        "Rows of one subject are not separate evidence, so the intervals are too narrow."
        if study.recipe.given
        else "With a subject in both training and test rows, a model can score by recognising it, "
        "and will do worse on new subjects.",
        "Keep each subject's rows together.",
        name,
        Fix(f"Keep rows together by {quoted(name)}", settings=settings),
    )
