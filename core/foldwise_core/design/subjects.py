"""Several rows from one patient, customer or machine.

A plain category repeats too. A subject is known by its name, or by rows that resemble each other
across many inputs and share their answers.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.columns import ID_WORDS
from foldwise_core.design.context import (
    CheckContext,
    are_whole,
    beyond_chance,
    column_values,
    go_together,
    is_coded,
    outcome_signals,
    resemblance,
    sum_of_squares,
)
from foldwise_core.design.errors import error_signals
from foldwise_core.design.leaks.codes import answer_in_code
from foldwise_core.design.time_order import dates_the_row, named_as_time
from foldwise_core.external.names import split_name, word_set
from foldwise_core.findings import Finding, Fix, Level
from foldwise_core.study.rows import encode_subjects
from foldwise_core.study.study import Study
from foldwise_core.tasks import WITH_CLASSES, Task
from foldwise_core.wording import pluralise, quote

_PEOPLE = word_set(
    "patient subject subj participant person individual respondent volunteer customer cust client "
    "user member student pupil employee household speaker donor player athlete borrower mrn pid"
)
# These name one thing where the values are IDs, but a kind of thing where they are words.
_THINGS = word_set("animal mouse specimen device machine account")
# New rows will share these. They are inputs, and their errors are no luck of the sample.
_PLACES = word_set(
    "region state province county district borough city town suburb neighborhood neighbourhood "
    "area zone zip zipcode postcode postal latitude longitude lat lon lng"
)
_KINDS = _PLACES | word_set(
    "country category type product segment channel plan grade band class group model version "
    "source fold part split label"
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


def repeated_subjects(context: CheckContext) -> Iterator[Finding]:
    study, recipe = context.study, context.recipe
    # On later rows a subject's history is a fair input, unless a label that looks ahead is in it.
    if (recipe.split == "time" and study.task not in WITH_CLASSES) or (
        recipe.given and recipe.group
    ):
        return
    errors = cache(partial(error_signals, study))
    aside = {*recipe.targets, *context.explained, recipe.time, recipe.fold_column, recipe.count}
    aside |= {recipe.weight, recipe.follow_up}
    aside |= {recipe.model_column, *(name for model in recipe.given for name in model.columns)}
    columns = [
        column
        for column in study.table.columns
        if column.kind in ("id", "category", "number") and column.name not in aside
    ]
    if len(columns) > 2 * _MOST_COLUMNS:
        middle = columns[_MOST_COLUMNS:-_MOST_COLUMNS]
        named = [column for column in middle if _named_as(column.name, _PEOPLE)][:_MOST_COLUMNS]
        columns = [*columns[:_MOST_COLUMNS], *named, *columns[-_MOST_COLUMNS:]]
    found = [
        subject
        for column in columns
        for stem in ((False, True) if _has_stems(column) else (False,))
        if (subject := _examined(context, column, stem, errors))
    ]
    if found:
        best = max(found, key=lambda subject: subject.strength)
        context.explained.add(best.column.name)
        context.constraints = np.where(best.codes < 0, -1 - np.arange(len(best.codes)), best.codes)
        yield _finding(context, best)


def names_people(column: Column) -> bool:
    """Whether its name says that its values are patients, customers or the like."""
    return (
        column.kind in ("id", "category", "number")
        and _named_as(column.name, _PEOPLE)
        and _looks_like_id(column)
    )


def names_a_place(name: str) -> bool:
    return _named_as(name, _PLACES)


def subject_noun(name: str) -> str:
    """What a column's subjects are called, in the plural."""
    whole = (word for word in split_name(name) if word in _PEOPLE | _THINGS and len(word) > 3)
    noun = next((word for word in whole if word not in ("subj", "cust")), "subject")
    return {"person": "people", "mouse": "mice"}.get(noun, f"{noun}s")


def _named_as(name: str, nouns: frozenset[str]) -> bool:
    said = [word for word in split_name(name) if word not in ID_WORDS and word != "name"]
    return bool(said) and not nouns.isdisjoint({said[-1], said[-1].removesuffix("id")})


def _spellings(column: Column) -> list[str]:
    return column.values.array.categories[:50].tolist() if is_coded(column) else []


def _has_stems(column: Column) -> bool:
    names = _spellings(column)
    coded = column.kind == "id" or all(re.search(r"\d", name) for name in names)
    return len(names) >= 10 and coded and all(map(_STEMMED.fullmatch, names))


def _looks_like_id(column: Column) -> bool:
    names, said = _spellings(column), split_name(column.name)
    named = bool(said) and (said[-1] in ID_WORDS or said[-1] == "name")
    return named or column.kind == "id" or (bool(names) and all(map(_CODE.fullmatch, names)))


def _repeats(
    context: CheckContext, column: Column, stem: bool, named: bool, fewest: int
) -> tuple[np.ndarray, np.ndarray] | None:
    """Each row's subject and some rows to compare, if there are enough subjects that repeat."""
    study = context.study
    if is_coded(column) and len(column.values.array.categories) < fewest:
        return None
    if stem and not _stems_repeat(column):
        return None
    everywhere = column_values(column, np.arange(len(column.values)))
    codes = encode_subjects(column, stem=True) if stem else pd.factorize(everywhere)[0]
    codes = np.where(np.isnan(everywhere), -1, codes)
    rows = study.rows[codes[study.rows] >= 0]
    if len(rows) < 0.5 * len(study.rows) or not _is_split(study, codes, rows):
        return None
    rows = np.r_[rows, study.test_rows[codes[study.test_rows] >= 0]]
    if not named:  # copied rows make every column look like a subject
        rows = rows[~context.is_copy[rows]]
    levels = np.count_nonzero(np.bincount(codes[rows]))
    if levels < fewest or len(rows) < (1.05 if named else 1.5) * levels:
        return None
    if len(rows) > _MOST_ROWS:  # whole subjects are dropped, so that the rest still repeat
        rows = rows[codes[rows] % min(len(rows) // _MOST_ROWS + 1, levels // fewest) == 0]
    return codes, context.random().permutation(rows)[:_MOST_ROWS]


def _examined(
    context: CheckContext, column: Column, stem: bool, errors: Callable[[], np.ndarray]
) -> _Subject | None:
    like_id = _looks_like_id(column)
    named = not stem and _named_as(column.name, _PEOPLE | _THINGS if like_id else _PEOPLE)
    if not is_coded(column) and not are_whole(column_values(column, context.glance)):
        return None
    if not named and (named_as_time(column.name) or dates_the_row(column)):
        return None
    if context.recipe.given:
        return _by_errors(context, column, stem, named, like_id, errors)
    if not named and (not context.inputs or names_a_place(column.name)):
        return None
    fewest = 5 if stem or (named and like_id) else 10 if named or like_id else 15
    if not named and context.study.task is Task.CLASSIFICATION:
        # With about one value for each class, it is the class under another name.
        fewest = max(fewest, 2 * len(context.study.classes))
    if (repeats := _repeats(context, column, stem, named, fewest)) is None:
        return None
    codes, rows = repeats
    a, b = _pairs(codes, rows)
    answers = context.target_resemblance(a, b)
    shares_answers = beyond_chance(answers, len(a), 0.1)
    if named:
        assert context.study.actual is not None
        outcomes = outcome_signals(context.study.task, context.study.actual[rows])
        shares_answers = shares_answers or go_together(outcomes, codes[rows], 1.1, 0.05)
        return _Subject(column, stem, codes, 2 + answers, True) if shares_answers else None
    if not like_id and not beyond_chance(answers, len(a), 0.3):
        return None
    inputs = _beyond_the_answer(context, column, rows, _input_resemblances(context, column, a, b))
    if len(inputs) < (1 if like_id else 2):
        return None
    alike = beyond_chance(inputs.mean(), len(a), 0.2 if like_id and shares_answers else 0.45)
    # Where the answer is the subject's own, one input that tells subjects apart is enough.
    own_answer = shares_answers and answers >= 0.9 and (stem or inputs.max() >= 0.9)
    if not (alike or own_answer):
        return None
    if not is_coded(column) and not like_id and _is_a_scale(context, column, rows, answers):
        return None
    # Rows that share a code such as 2013FAIL share a year and an answer, and nothing else.
    if np.median(inputs) < 0.45 and not stem and _holds_the_answer(context, column):
        return None
    return _Subject(column, stem, codes, like_id + (answers + inputs.mean()) / 2, shares_answers)


def _by_errors(
    context: CheckContext,
    column: Column,
    stem: bool,
    named: bool,
    like_id: bool,
    errors: Callable[[], np.ndarray],
) -> _Subject | None:
    """In existing predictions, a subject's rows share their errors."""
    if not named and (_named_as(column.name, _KINDS) or not (like_id or is_coded(column))):
        return None
    if (repeats := _repeats(context, column, stem, named, 5 if named or stem else 10)) is None:
        return None
    codes, rows = repeats
    rows = rows[~np.isnan(errors()[0, rows])]
    signals = errors()[:, rows]
    least, chance = (1.1, 0.05) if named else (1.5, 0.001)
    if not len(rows) or not go_together(signals, codes[rows], least, chance):
        return None
    left = min(
        sum_of_squares(each, codes[rows]) / (each.var() * len(rows) or 1) for each in signals
    )
    return _Subject(column, stem, codes, 2 * named + like_id + 1 - left, True)


def _stems_repeat(column: Column) -> bool:
    """Asked of part of a long column first, since cutting a million IDs takes seconds."""
    names = column.values.array.categories
    if len(names) <= _MOST_ROWS:
        return True
    part = Column(column.name, column.kind, pd.Series(pd.Categorical(names[:_MOST_ROWS])))
    return 5 <= encode_subjects(part, stem=True).max() + 1 < _MOST_ROWS


def _is_split(study: Study, codes: np.ndarray, rows: np.ndarray) -> bool:
    """Whether a subject's rows can end up in both training and test."""

    def within(inner: np.ndarray, outer: np.ndarray) -> bool:
        home = np.zeros(inner.max() + 1, dtype=np.int64)
        home[inner[rows]] = outer[rows]
        return bool((home[inner[rows]] != outer[rows]).mean() < 0.02)

    if study.design.subjects is not None:
        # Once the user has named the subjects, only a grouping that holds theirs is worth a word.
        return within(study.design.subjects, codes) and not within(codes, study.design.subjects)
    if len(study.test_rows):
        return bool(np.isin(codes[study.test_rows], codes[rows]).mean() >= 0.02)
    return (
        study.design.folds is None
        or bool(study.recipe.given)
        or not within(codes, study.design.folds)
    )


def _pairs(codes: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    rows = rows[np.argsort(codes[rows], kind="stable")]
    same = np.flatnonzero(codes[rows[:-1]] == codes[rows[1:]])
    same = same[:: len(same) // 2_000 + 1]
    return rows[same], rows[same + 1]


def _input_resemblances(
    context: CheckContext, column: Column, a: np.ndarray, b: np.ndarray
) -> np.ndarray:
    others = [other for other in context.inputs if other is not column and other.kind != "text"]
    rows, first = np.r_[a, b], np.arange(len(a))
    return np.array(
        [
            resemblance(column_values(other, rows), is_coded(other), first, first + len(a))
            for other in others[:: len(others) // 24 + 1]
        ]
    )


def _beyond_the_answer(
    context: CheckContext, column: Column, rows: np.ndarray, inputs: np.ndarray
) -> np.ndarray:
    """Any two rows of one class are somewhat alike. A subject's rows must be more so."""
    actual = context.study.actual
    if actual is not None and context.study.task is Task.CLASSIFICATION:
        usual = _input_resemblances(context, column, *_pairs(actual, rows))
        usual = np.clip(np.nan_to_num(usual), 0, 0.9)
        inputs = (inputs - usual) / (1 - usual)
    return inputs[~np.isnan(inputs)]


def _holds_the_answer(context: CheckContext, column: Column) -> bool:
    study, rows = context.study, context.sample
    if study.task is not Task.CLASSIFICATION or study.actual is None:
        return False
    y = np.unique(study.actual[rows], return_inverse=True)[1]
    return answer_in_code(column, rows, y, context.folds) is not None


def _is_a_scale(context: CheckContext, column: Column, rows: np.ndarray, answers: float) -> bool:
    """Rows with the next age resemble each other too. Those of the next patient number do not."""
    first = np.unique(column_values(column, rows), return_index=True)[1]
    lower, higher = rows[first[:-1]], rows[first[1:]]
    if _follows_a_size(context, column, rows, answers):
        return True
    inputs = _input_resemblances(context, column, lower, higher)
    inputs = inputs[~np.isnan(inputs)]
    return bool(len(inputs) and (inputs.mean() >= 0.25 or inputs.max() >= 0.8))


def _follows_a_size(
    context: CheckContext, column: Column, rows: np.ndarray, answers: float
) -> bool:
    """Whether the next size up, in some number, tells the answer about as well as this column.

    Engine size sets the price, so cars of one size are alike without being one subject.
    """
    steps = np.diff(column_values(column, context.rows))
    if np.mean(steps >= 0) > 0.9 or np.mean(steps <= 0) > 0.9:
        return False  # subjects that are numbered class by class only seem to
    numbers = [other for other in context.inputs if other.kind == "number"]
    for size in [column, *numbers[:_MOST_COLUMNS]]:
        in_order = rows[np.unique(column_values(size, rows), return_index=True)[1]]
        a, b = in_order[:-1], in_order[1:]
        apart = column_values(column, a) != column_values(column, b)
        if apart.sum() >= 10 and context.target_resemblance(a[apart], b[apart]) >= 0.7 * answers:
            return True
    return False


def _finding(context: CheckContext, subject: _Subject) -> Finding:
    name, study, codes = subject.column.name, context.study, subject.codes
    known = codes[study.rows][codes[study.rows] >= 0]
    sizes = np.bincount(known)
    what, examples = f"Column {quote(name)}", ""
    if subject.stem:
        example = subject.column.values.iloc[study.rows].dropna().iloc[0]
        what, examples = f"The first part of the IDs in {quote(name)}", f"One is {quote(example)}."
    level: Level = "serious" if subject.shares_answers and not study.recipe.given else "warning"
    ignore: tuple[str, ...] = ()
    settings: dict[str, object] = {"group": name, "group_stem": subject.stem}
    if len(study.test_rows):
        shared = np.isin(codes[study.test_rows], known).sum()
        return Finding(
            "repeated_subjects",
            level,
            f"{what} seems to name subjects, and those of {pluralise(shared, 'test row')} are also "
            "in the training data.",
            "A model can recognise a subject that it has seen, so it will do worse on new ones.",
            "If the model is meant for new subjects, train only on those that are not tested.",
            name,
            Fix("Keep the test file's subjects out of training", settings=settings),
            examples,
        )
    if study.recipe.split == "column" and not study.recipe.given:
        ignore = (str(study.recipe.fold_column),)
        settings |= {"split": "kfold", "fold_column": None}
    return Finding(
        "repeated_subjects",
        level,
        f"{what} seems to name subjects: {pluralise(len(known), 'row')} come from "
        f"{np.count_nonzero(sizes):,} of them, with up to {sizes.max():,} rows each, and a "
        "subject's rows are alike.",
        "Rows of one subject are not separate evidence, so the intervals are too narrow."
        if study.recipe.given
        else "With a subject in both training and test rows, a model can score by recognising it, "
        "and will do worse on new subjects.",
        "Keep each subject's rows together.",
        name,
        Fix(f"Keep rows together by {quote(name)}", ignore, settings=settings),
        examples,
    )
