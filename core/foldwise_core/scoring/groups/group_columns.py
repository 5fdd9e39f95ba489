"""The columns that scores are broken down by: those chosen, and those looked at unasked."""

from __future__ import annotations

import re

import numpy as np

from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column, Table
from foldwise_core.errors import UserError
from foldwise_core.recipe import GroupBy, Period, Recipe
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.groups.grouping import (
    MOST_GROUPS,
    Grouping,
    cross,
    group_by_bands,
    group_by_number,
    group_by_period,
    group_by_value,
)
from foldwise_core.study.study import Study
from foldwise_core.wording import quote

_SEX = {"sex", "gender", "sexe", "sexo", "geschlecht", "geslacht", "genero", "género"}
_ETHNICITY = {"race", "ethnicity", "ethnic", "ethnie", "etnia", "raza"}
_AGE = {"age", "agegroup", "ageband", "âge", "alter", "edad", "leeftijd", "idade", "età"}
# Words that may stand beside those and leave the column about a person: not "account_age".
_BESIDE_TEXT = (
    "group grp band bracket range cat category class code origin background identity reported self "
    "at in of birth years yrs yr is or and cd desc patient customer client applicant user employee "
    "person respondent student member driver defendant borrower candidate subject"
)
_BESIDE = set(_BESIDE_TEXT.split())
_NOT_THE_ROWS_TIME = {"birth", "birthday", "birthdate", "born", "dob", "built"}
_PERIOD_SPELLING = re.compile(r"(FY ?)?(19|20)\d\d[-_/. ]?[QWMH]\d{1,2}", re.I)
_PERIOD_WORDS = {"year", "yr", "month", "period", "yyyymm"}
_MOST_CODES = 30  # whole numbers, such as branches, that are listed one by one
_MOST_UNASKED_GROUPS = 30
_MOST_UNASKED_TIMES = 3


def columns_to_split_by(study: Study) -> dict[str, Column]:
    """Numbers, categories and dates other than the answers themselves, inputs first."""
    recipe = study.recipe
    taken = {*recipe.targets, recipe.count, recipe.weight, recipe.follow_up}
    for model in recipe.given:
        taken.update(model.columns)
    usable = [
        column
        for column in study.table.columns
        if column.kind in ("number", "category", "date") and column.name not in taken
    ]
    inputs = set(study.inputs)
    return {c.name: c for c in sorted(usable, key=lambda c: c.name not in inputs)}


def is_protected(name: str) -> bool:
    """Whether a column is named as a person's sex, age or ethnicity."""
    words = set(name_words(name))
    telling = words & (_SEX | _ETHNICITY | _AGE | {"male", "female"})
    return bool(telling) and words - telling <= _BESIDE


def _spelt_as_periods(column: Column) -> bool:
    if column.values.dtype != "category":
        return False
    names = column.values.cat.categories[:50]
    return len(names) > 1 and all(map(_PERIOD_SPELLING.fullmatch, names))


def is_time(column: Column, recipe: Recipe) -> bool:
    """Dates, periods such as 2024-Q1, years or months such as 202403, or the recipe's time."""
    if column.kind == "date" or column.name == recipe.time or _spelt_as_periods(column):
        return True
    if column.values.dtype != float or _PERIOD_WORDS.isdisjoint(name_words(column.name)):
        return False
    values = thin_evenly(column.values.dropna().to_numpy(), 1_000)
    years = np.where(values > 9_999, values // 100, values)
    return bool(len(values) and ((values % 1 == 0) & (years >= 1900) & (years <= 2100)).all())


def is_by_period(by: GroupBy, table: Table, recipe: Recipe) -> bool:
    return by.crossed is None and not by.edges and is_time(table[by.column], recipe)


def dating_columns(study: Study, least_filled: float = 0.9) -> list[str]:
    """The columns that could date the rows, the recipe's time first.

    A date that many rows lack, such as that of leaving, follows the outcome.
    """
    names = [
        name
        for name, column in columns_to_split_by(study).items()
        if (column.kind == "date" or name == study.recipe.time or _spelt_as_periods(column))
        and column.values.notna().to_numpy()[study.rows].mean() >= least_filled
        and _NOT_THE_ROWS_TIME.isdisjoint(name_words(name))
    ]
    return sorted(names, key=lambda name: name != study.recipe.time)[:_MOST_UNASKED_TIMES]


def unasked_groupings(study: Study) -> list[GroupBy]:
    """Sex, age and ethnicity, then the columns that could date the rows."""
    people = [
        name
        for name, column in columns_to_split_by(study).items()
        if is_protected(name)
        and not is_time(column, study.recipe)
        and (column.kind == "number" or column.values.nunique() <= _MOST_UNASKED_GROUPS)
    ]
    return [GroupBy(column=name) for name in (*people, *dating_columns(study))]


def _split(
    column: Column,
    rows: np.ndarray,
    edges: tuple[float, ...],
    recipe: Recipe,
    period: Period | None,
) -> Grouping:
    if column.kind == "date":
        return group_by_period(column, rows, period)
    if column.kind != "number":
        return group_by_value(column, rows)
    if edges:
        return group_by_bands(column, rows, edges)
    if is_time(column, recipe):
        return group_by_number(column, rows, most_values=120)
    amount = not _AGE.isdisjoint(name_words(column.name)) or (column.values % 1 > 0).any()
    return group_by_number(column, rows) if amount else group_by_number(column, rows, _MOST_CODES)


def make_grouping(
    by: GroupBy, table: Table, recipe: Recipe, rows: np.ndarray, period: Period | None
) -> Grouping:
    """The groups of these rows. Refuses more than MOST_GROUPS."""
    grouping = _split(table[by.column], rows, by.edges, recipe, period)
    if by.crossed is not None:
        grouping = cross(
            grouping, _split(table[by.crossed], rows, by.crossed_edges, recipe, period)
        )
    if len(grouping) > MOST_GROUPS:
        dated = any(table[name].kind == "date" for name in by.columns)
        raise UserError(
            f"{quote(by.title)} makes {len(grouping):,} groups, and at most {MOST_GROUPS:,} can be "
            f"compared. Choose {'a longer period' if dated else 'a column with fewer values'}."
        )
    return grouping


def has_fixed_groups(by: GroupBy, table: Table, recipe: Recipe) -> bool:
    """Whether the groups are the same for any rows, as fifths and default periods are not."""
    rows = np.arange(len(table))
    return all(
        edges or not _split(table[name], rows, edges, recipe, None).ranges
        for name, edges in zip(by.columns, (by.edges, by.crossed_edges), strict=False)
    )
