"""The back-test of rating grades: each grade's stated risk against its rate, by Jeffreys' test."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import betainc

from foldwise_core.analysis.analysis import Analysis
from foldwise_core.data.column_names import name_words
from foldwise_core.data.table import Column
from foldwise_core.errors import UserError
from foldwise_core.questions.drawing import Undrawable
from foldwise_core.scoring.comparison import SIGNIFICANT, holm_adjust
from foldwise_core.scoring.curves import thin_evenly
from foldwise_core.scoring.estimates import Estimate, estimate_mean
from foldwise_core.scoring.groups.group_columns import columns_to_split_by
from foldwise_core.scoring.groups.grouping import MISSING, Grouping, group_by_bands, group_by_value
from foldwise_core.scoring.metrics.ranking import BinaryRanking
from foldwise_core.scoring.thresholds.rules import positive_ranking
from foldwise_core.study.design import Design
from foldwise_core.wording import quote

MOST_GRADES = 50
_GRADE_WORDS = {"grade", "rating", "band", "bucket", "pool", "tier", "class", "group", "category"}
_LEAST_EXPLAINED = 0.8  # of the variance of the score's ranks, by a column that is taken unasked
_LARGE_RATIO = 1.2


@dataclass(frozen=True, eq=False)
class Backtest:
    """An entry for each grade, the riskiest first. With no probabilities, `expected` is NaN."""

    grades: Grouping
    rows: np.ndarray  # as counted
    events: np.ndarray
    expected: np.ndarray
    seen: Estimate

    @cached_property
    def p_too_low(self) -> np.ndarray:
        """The chance, under Jeffreys' prior, that the true rate is no more than the stated one."""
        events = self.seen.value * self.seen.size
        return betainc(events + 0.5, self.seen.size - events + 0.5, self.expected)

    @cached_property
    def too_low(self) -> np.ndarray:
        """One event is never enough: under a tiny risk, the prior's half event would decide."""
        return (holm_adjust(self.p_too_low) < SIGNIFICANT) & (self.events > 1.5)

    @cached_property
    def too_high(self) -> np.ndarray:
        clear = holm_adjust(1 - self.p_too_low) < SIGNIFICANT / 2
        return clear & (self.rows - self.events > 1.5)

    @property
    def overall(self) -> np.ndarray:
        """The stated risk and the rate of all grades together."""
        return np.average([self.expected, self.seen.value], axis=1, weights=self.seen.cases)

    @property
    def far_too_low(self) -> np.ndarray:
        return self.too_low & (self.seen.value >= _LARGE_RATIO * self.expected)

    @property
    def out_of_order(self) -> np.ndarray:
        """The grades whose rate is clearly above that of a grade that is meant to be riskier."""
        graded = np.array(self.grades.names) != MISSING
        return graded & (self.seen.low > np.minimum.accumulate(self.seen.high))


def backtest_grades(
    c: BinaryRanking, design: Design, grades: Grouping, probabilities: bool
) -> Backtest:
    weight = design.weights(len(c.score))
    mean = np.bincount(grades.codes, weight * c.score) / np.bincount(grades.codes, weight)
    order = np.lexsort((-mean, np.array(grades.names) == MISSING))
    codes, drawn = np.argsort(order)[grades.codes], design.drawn(weight)
    return Backtest(
        grades=Grouping(names=tuple(grades.names[at] for at in order), codes=codes),
        rows=np.bincount(codes, drawn),
        events=np.bincount(codes, drawn * c.truth),
        expected=np.clip(mean[order], 0, 1) if probabilities else np.full(len(order), np.nan),
        seen=estimate_mean(c.truth, design, group=codes, groups=len(order)),
    )


def make_grades(column: Column, rows: np.ndarray) -> Grouping:
    """Each value or, of a number that has many, about a tenth of the rows."""
    values = column.values.iloc[rows].dropna()
    if values.nunique() <= MOST_GRADES:
        return group_by_value(column, rows)
    if column.values.dtype != float:
        raise UserError(
            f"{quote(column.name)} has {values.nunique():,} values, and at most {MOST_GRADES} "
            "grades can be tested. Choose the column of grades, or the score for bands of it."
        )
    tenths = np.quantile(values, np.arange(1, 10) / 10)
    return group_by_bands(column, rows, [float(f"{edge:.3g}") for edge in tenths])


def grade_column(run: Analysis) -> str | None:
    """The user's choice; else one that is named as grades are, and nearly fixes the probability."""

    def guess() -> str | None:
        p = run.tested[run.model]
        c = positive_ranking(p, run.scoring) if p.probabilities else None
        for column in columns_to_split_by(run.study).values() if c else ():
            named = _GRADE_WORDS.intersection(name_words(column.name))
            if c and named and 3 <= column.values.nunique() <= min(MOST_GRADES, len(p) / 10):
                some = thin_evenly(np.arange(len(p)), 20_000)
                ranks = pd.Series(c.score[some]).rank()
                means = ranks.groupby(group_by_value(column, p.row[some]).codes).transform("mean")
                if means.var() > _LEAST_EXPLAINED * ranks.var() > 0:
                    return column.name
        return None

    if not (run.finished and run.two_classes):
        return None
    if (given := run.scoring.grade) is not None:
        return given if given in run.study.table else None
    return run.cached("grade column", guess)


def backtest(run: Analysis, model: str) -> Backtest:
    def make() -> Backtest:
        p = run.tested[model]
        if (c := positive_ranking(p, run.scoring)) is None:
            raise Undrawable(
                "Grades are tested against a score or a probability, and there is none."
            )
        try:
            grades = make_grades(run.study.table[str(grade_column(run))], p.row)
        except UserError as refusal:
            raise Undrawable(str(refusal)) from None
        return backtest_grades(c, p.design, grades, p.probabilities)

    return run.cached(("backtest", model), make)


def chosen_backtest(run: Analysis) -> Backtest | None:
    try:
        return backtest(run, run.model) if grade_column(run) else None
    except Undrawable:
        return None


def few_people(run: Analysis, model: str) -> np.ndarray:
    """The grades that no report may name."""
    rows = run.tested[model].row
    return run.people.too_few_in(rows[each] for each in backtest(run, model).grades.members())
