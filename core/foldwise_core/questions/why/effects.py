"""Effects: the outcome's rate or mean, and the model's, for each value or band of a column."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtrit

from foldwise_core.analysis.people import People
from foldwise_core.data.table import Column
from foldwise_core.preprocessing.text import count_words
from foldwise_core.results import Predictions
from foldwise_core.scoring.estimates import Estimate, estimate_mean
from foldwise_core.scoring.groups.grouping import group_briefly
from foldwise_core.scoring.metrics.sufficient_stats import nanmean, safe_divide
from foldwise_core.study.design import Design
from foldwise_core.tasks import Task
from foldwise_core.wording import FILLER_WORDS, quote

EFFECT_COLUMNS = ["column", "value", "rows", "actual", "low", "high", "predicted", "adjusted"]
FEWEST_ROWS = 10  # of a band that a sentence may name
MOST_WORDS = 8
_LEAST_SHARE = 0.01
_WORD_SHARE = 0.005
_CHANCE = 0.05
_LEAST_REVERSAL = 0.2  # of the plain difference


@dataclass(frozen=True, eq=False)
class ColumnLevels:
    """Rows sorted by one column. The rows that have a word may have another too."""

    names: list[str]
    members: sparse.csc_matrix  # a 1 for each row in each band
    part: str = ""  # month, weekday or hour of a date; "words" of a text
    tried: int = 0  # how many contrasts the bands were picked from, if more than their own

    @cached_property
    def bands(self) -> list[np.ndarray]:
        return np.split(self.members.indices, self.members.indptr[1:-1])[: len(self.names)]


@dataclass(frozen=True)
class BandRate:
    name: str
    rows: int
    value: float


@dataclass(frozen=True)
class Contrast:
    """The two bands that differ most surely, the higher first."""

    high: BandRate
    low: BandRate
    strength: float  # in standard errors
    clear: bool


@dataclass(frozen=True, eq=False)
class Effect:
    """One column's effect on one class, label or number, among the tested rows."""

    column: Column
    grouping: ColumnLevels
    actual: np.ndarray
    predicted: np.ndarray
    is_rate: bool
    design: Design
    few_people: np.ndarray  # the bands that no report may show
    # By fold and band, the model's mean with every row given that value; NaN where not measured.
    adjusted_by_fold: np.ndarray
    fold_rows: np.ndarray

    @cached_property
    def adjusted(self) -> np.ndarray:
        means = np.average(self.adjusted_by_fold, axis=0, weights=self.fold_rows)
        return np.clip(means, 0, 1) if self.is_rate else means

    @property
    def adjusted_by_row(self) -> np.ndarray:
        """How far each row's value of the column moves the model from its mean."""
        if np.isnan(self.adjusted).all():
            return np.zeros(len(self.actual))
        sizes = np.diff(self.grouping.members.indptr)
        return self.grouping.members @ np.nan_to_num(self.adjusted - nanmean(self.adjusted, sizes))

    @cached_property
    def reversal(self) -> tuple[float, float] | None:
        """The adjusted values of the contrast's two bands, where they are the other way round.

        That is Simpson's paradox. Every fold must show it, and it must be large enough to matter.
        """
        if self.contrast is None or not self.contrast.clear or self.grouping.part:
            return None
        plain = self.contrast.high, self.contrast.low
        places = [self.grouping.names.index(band.name) for band in plain]
        first, second = self.adjusted[places].tolist()
        large = second - first >= _LEAST_REVERSAL * (plain[0].value - plain[1].value)
        return (
            (first, second)
            if large and (np.diff(self.adjusted_by_fold[:, places]) >= 0).all()
            else None
        )

    @cached_property
    def table(self) -> pd.DataFrame:
        found = []
        for name, rows in zip(self.grouping.names, self.grouping.bands, strict=True):
            seen, predicted = self._estimate(rows), self.mean(self.predicted, rows)
            ends = seen.value[0], seen.low[0], seen.high[0]
            found.append((self.column.name, name, len(rows), *ends, predicted))
        return pd.DataFrame(found, columns=EFFECT_COLUMNS[:-1]).assign(adjusted=self.adjusted)

    @cached_property
    def contrast(self) -> Contrast | None:
        """None where no two bands are large enough to compare."""
        size = len(self.actual)
        named = list(
            compress(zip(self.grouping.names, self.grouping.bands, strict=True), ~self.few_people)
        )
        if self.grouping.part == "words":
            others = [("", np.setdiff1d(np.arange(size), rows)) for _, rows in named]
            pairs = [p for p in zip(named, others, strict=True) if len(p[1][1]) >= FEWEST_ROWS]
            tried = self.grouping.tried
        else:
            fewest = max(FEWEST_ROWS, _LEAST_SHARE * size)
            large = [band for band in named if len(band[1]) >= fewest and band[0] != "(others)"]
            large.sort(key=lambda band: self.mean(self.actual, band[1]))
            pairs = [(large[-1], low) for low in large[:1] if len(large) > 1]
            tried = max(self.grouping.tried, len(large) * (len(large) - 1) // 2)
        contrasts = [self._compare(first, second, tried) for first, second in pairs]
        return max(contrasts, key=lambda contrast: contrast.strength, default=None)

    def _compare(
        self, first: tuple[str, np.ndarray], second: tuple[str, np.ndarray], tried: int
    ) -> Contrast:
        rates = [BandRate(n, len(r), self.mean(self.actual, r)) for n, r in (first, second)]
        low, high = sorted(rates, key=lambda rate: rate.value)
        sizes = [self._estimate(rows).size[0] for _, rows in (first, second)]
        pooled = self._variance(np.r_[first[1], second[1]]) * (1 / sizes[0] + 1 / sizes[1])
        apart = sum(self._variance(r) / n for (_, r), n in zip((first, second), sizes, strict=True))
        error = np.sqrt(max(pooled, apart))
        strength = float((high.value - low.value) / error) if error else 0.0
        needed = stdtrit(max(sum(sizes) - 2, 1), 1 - _CHANCE / 2 / tried)
        return Contrast(high, low, strength, clear=bool(strength > needed))

    def mean(self, values: np.ndarray, rows: np.ndarray | slice = slice(None)) -> float:
        return float(np.average(values[rows], weights=self.design.take(rows).row_weights))

    def _variance(self, rows: np.ndarray) -> float:
        return self.mean((self.actual - self.mean(self.actual, rows)) ** 2, rows)

    def _estimate(self, rows: np.ndarray) -> Estimate:
        """Its first entry is of these rows, which may lie in too few stretches to stand alone."""
        values = self.actual > 0 if self.is_rate else self.actual
        if self.design.stretches is None:
            return estimate_mean(values[rows], self.design.take(rows))
        outside = np.ones(len(values), dtype=np.intp)
        outside[rows] = 0
        return estimate_mean(values, self.design, group=outside, groups=2)


def measure_effects(
    column: Column, p: Predictions, people: People, dependence: pd.DataFrame | None
) -> list[Effect]:
    """One for each class or label, or one for a number. `p` holds each row once.

    `dependence` is the model's table "adjusted", which an older project lacks.
    """
    assert p.actual is not None and p.predicted is not None
    if p.scores is None:
        actual, predicted = p.actual[:, None], p.predicted[:, None]
    elif p.task == Task.CLASSIFICATION:
        actual, predicted = p.actual[:, None] == np.arange(len(p.classes)), p.scores
    else:
        actual, predicted = p.actual, p.scores
    own = None if dependence is None else dependence[dependence["column"] == column.name]
    fold_rows = (
        np.ones(1) if own is None or own.empty else own.groupby("fold")["rows"].first().to_numpy()
    )
    outcomes = np.ascontiguousarray(actual.T, dtype=float)
    return [
        Effect(
            column=column,
            grouping=grouping,
            actual=outcome,
            predicted=predicted[:, place],
            is_rate=p.scores is not None,
            design=p.design,
            few_people=people.too_few_in(p.row[band] for band in grouping.bands),
            adjusted_by_fold=_adjusted(own, place, grouping, p.row, len(fold_rows)),
            fold_rows=fold_rows,
        )
        for place, (outcome, grouping) in enumerate(
            zip(outcomes, _groupings(column, p.row, outcomes), strict=True)
        )
    ]


def _adjusted(
    dependence: pd.DataFrame | None,
    output: int,
    grouping: ColumnLevels,
    rows: np.ndarray,
    folds: int,
) -> np.ndarray:
    """A band's is the mean over the values that were tried in it. `rows` must be sorted."""
    if dependence is None or dependence.empty or grouping.part:
        return np.full((folds, len(grouping.names)), np.nan)
    means = dependence.pivot(index="fold", columns="row", values=str(output))
    sizes = dependence.groupby("row")["stands_for"].first()
    places = np.minimum(rows.searchsorted(sizes.index), len(rows) - 1)
    weights = (
        grouping.members[places].toarray()
        * (sizes * (rows[places] == sizes.index)).to_numpy()[:, None]
    )
    return safe_divide(means.to_numpy(dtype=float) @ weights, weights.sum(axis=0))


def word_presence(column: Column, rows: np.ndarray) -> tuple[sparse.csc_matrix, list[str]]:
    """A 1 for each word of each row, leaving out the words that few rows have."""
    cells, used = pd.factorize(column.values.array.codes[rows])
    texts = [*column.values.cat.categories.tolist(), ""]
    counts, words = count_words(texts[code] for code in used)
    present = counts[cells].sign().tocsc()
    common = np.flatnonzero(np.diff(present.indptr) >= max(FEWEST_ROWS, _WORD_SHARE * len(rows)))
    return present[:, common], [words[place] for place in common]


def _groupings(column: Column, rows: np.ndarray, outcomes: np.ndarray) -> Iterator[ColumnLevels]:
    if column.kind == "text":
        present, words = word_presence(column, rows)
        telling = [place for place, word in enumerate(words) if word not in FILLER_WORDS]
        present, words = present[:, telling], [words[place] for place in telling]
        sizes = np.diff(present.indptr)
        for outcome in outcomes:
            excess = present.T @ (outcome - outcome.mean())
            strength = excess**2 / np.maximum(sizes * (len(rows) - sizes), 1)
            top = np.argsort(-strength, kind="stable")[:MOST_WORDS]
            top = top[np.argsort(-excess[top] / sizes[top], kind="stable")]
            names = [f"has {quote(words[place])}" for place in top]
            yield ColumnLevels(names, present[:, top], "words", tried=len(words))
        return
    split = group_briefly(column, rows)
    options = [_grouping(split.codes, dict(enumerate(split.names)))]
    if column.kind == "date":
        options += _calendar_groupings(pd.DatetimeIndex(column.values.to_numpy()[rows]))
    tried = sum(len(option.names) * (len(option.names) - 1) // 2 for option in options)
    for outcome in outcomes:
        best = max(options, key=lambda option, y=outcome: _explained(option, y))  # type: ignore[misc]
        yield ColumnLevels(best.names, best.members, best.part, tried if len(options) > 1 else 0)


def _calendar_groupings(dates: pd.DatetimeIndex) -> Iterator[ColumnLevels]:
    for part, number, name in (
        ("month", dates.month, lambda date: date.month_name()),
        ("weekday", dates.day_of_week, lambda date: date.day_name()),
        ("hour", dates.hour, lambda date: f"{date.hour}:00"),
    ):
        band = np.nan_to_num(np.asarray(number, dtype=float), nan=99).astype(int)
        bands, first = np.unique(band, return_index=True)
        names = ["(missing)" if pd.isna(dates[row]) else name(dates[row]) for row in first]
        yield _grouping(band, dict(zip(bands, names, strict=True)), part)


def _grouping(band: np.ndarray, names: dict[int, str], part: str = "") -> ColumnLevels:
    cells = np.ones(len(band)), (np.arange(len(band)), np.searchsorted(list(names), band))
    return ColumnLevels(list(names.values()), sparse.csc_matrix(cells), part)


def _explained(grouping: ColumnLevels, outcome: np.ndarray) -> float:
    """The sum of squares between bands, less twice what so many bands explain by chance."""
    sizes = np.diff(grouping.members.indptr)
    between = ((grouping.members.T @ (outcome - outcome.mean())) ** 2 / sizes).sum()
    return float(between - 2 * (len(sizes) - 1) * outcome.var())
