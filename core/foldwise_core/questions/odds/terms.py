"""The inputs of a study as the terms of a plain regression: its design matrix."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise_core.analysis.people import FEWEST_PEOPLE
from foldwise_core.data.table import Column
from foldwise_core.questions.drawing import Undrawable, sample_indices
from foldwise_core.scoring.groups.grouping import MISSING, group_by_commonest
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study

_MOST_VALUES = 30  # of a category; the rest are pooled
_MOST_TERMS = 150
_MOST_CELLS = 5_000_000
_MANY_MISSING = 0.05  # a number that so many rows lack gets a term for that, and keeps its rows


@dataclass(frozen=True)
class Term:
    """One more of a number or, with a `value`, that value against the usual one."""

    column: str
    value: str = ""
    against: str = ""

    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}" if self.value else self.column


@dataclass(frozen=True, eq=False)
class TermMatrix:
    """`x` has a row for each of `rows`, and a column for each term."""

    terms: tuple[Term, ...]
    x: np.ndarray
    y: np.ndarray
    rows: np.ndarray
    design: Design
    incomplete: int  # rows that lack a number, and are left out
    sampled: bool  # there were too many rows to use all

    def of(self, columns: Sequence[str]) -> np.ndarray:
        return np.array([term.column in columns for term in self.terms], dtype=bool)


def usable_inputs(study: Study) -> list[str]:
    """Free text and dates have no one unit."""
    return [name for name in study.inputs if study.table[name].kind in ("number", "category")]


def term_matrix(study: Study, positive: str) -> TermMatrix:
    """Of every row but the sealed ones."""
    assert study.actual is not None
    columns = [study.table[name] for name in usable_inputs(study)]
    if not columns:
        raise Undrawable("Odds ratios need inputs that are numbers or categories.")
    every = np.union1d(study.rows, study.test_rows)
    width = sum(
        1 if c.kind == "number" else min(c.values.nunique(), _MOST_VALUES + 1) - 1 for c in columns
    )
    if width > _MOST_TERMS:
        raise Undrawable(
            f"The inputs make {width:,} terms, and a plain formula holds at most {_MOST_TERMS}. "
            "Leave out some columns, and run again."
        )
    complete = np.ones(len(every), dtype=bool)
    for column in (column for column in columns if column.kind == "number"):
        missing = ~np.isfinite(column.values.to_numpy()[every])
        if missing.mean() < _MANY_MISSING:
            complete &= ~missing
    drawn = sample_indices(every[complete], _MOST_CELLS // max(width, 25))
    rows, design = study.with_outcome(drawn)
    y = study.actual[rows] == study.classes.index(positive)
    if y.all() or not y.any():
        raise Undrawable("Odds ratios need rows of both outcomes that have all of their numbers.")
    made = [pair for column in columns for pair in _terms(column, rows, design)]
    return TermMatrix(
        terms=tuple(term for term, _ in made),
        x=np.array([values for _, values in made], dtype=float).reshape(-1, len(rows)).T,
        y=y,
        rows=rows,
        design=design,
        incomplete=int((~complete).sum()),
        sampled=len(drawn) < complete.sum(),
    )


def _terms(column: Column, rows: np.ndarray, design: Design) -> Iterator[tuple[Term, np.ndarray]]:
    """Of two values the second is set against the first, and of more each against the commonest."""
    if column.kind == "number":
        values = column.values.to_numpy()[rows]
        missing = ~np.isfinite(values)
        yield Term(column.name), np.where(missing, 0, values)
        if missing.any():
            yield Term(column.name, MISSING, "0"), missing
        return
    fewest = FEWEST_PEOPLE if design.counts is None else 1
    groups = group_by_commonest(column, rows, _MOST_VALUES, fewest)
    sizes = np.bincount(groups.codes, design.weights(len(rows)))
    usual = 0 if len(groups) == 2 else int(sizes.argmax())
    for code, name in enumerate(groups.names):
        if code != usual:
            yield Term(column.name, name, groups.names[usual]), groups.codes == code
