"""Population shift: how the inputs and scores of other rows differ from the training rows'."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise_core.data.table import Column
from foldwise_core.design.context import column_values, is_coded
from foldwise_core.design.time_order import dates_the_row, named_as_time
from foldwise_core.results import Predictions
from foldwise_core.scoring.groups.grouping import group_briefly
from foldwise_core.scoring.groups.psi import population_stability
from foldwise_core.scoring.metrics.sufficient_stats import get_y_pred
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task

MODERATE, LARGE = 0.1, 0.25  # the conventional levels of PSI
_SIGNIFICANT = 0.005  # over all the columns
_MOST_ROWS = 20_000
_MOST_CELLS = 5_000_000
_EARLIER_STRETCHES = 20
_SCORE_MOVE = 0.2  # of the mean score, in standard deviations
_FEWEST_TO_COMPARE = 10


@dataclass(frozen=True)
class ColumnShift:
    name: str
    psi: float
    clear: bool  # beyond chance, and beyond what earlier stretches of a dated series show
    far_rows: int  # rows far outside the training range, if too many for chance

    @property
    def large(self) -> bool:
        return bool(self.far_rows) or (self.clear and self.psi >= LARGE)


@dataclass(frozen=True)
class ScoreShift:
    label: str | None  # the class whose score moved most; None for a number
    before: float
    after: float
    psi: float
    clear: bool


@dataclass(frozen=True, eq=False)
class Shift:
    columns: list[ColumnShift]  # those that matter most come first
    score: ScoreShift | None


def tells_the_time(study: Study, column: Column) -> bool:
    """Later rows are bound to differ in a date, or in a year or month that goes with one."""
    dated = study.recipe.split == "time" or _date_column(study) is not None
    return dates_the_row(column) or (dated and named_as_time(column.name))


def measure_shift(
    study: Study,
    old: np.ndarray,
    new: np.ndarray,
    reference: Predictions | None = None,
    current: Predictions | None = None,
) -> Shift:
    """Compare the rows `new` with `old`, and a model's `current` answers with its `reference`."""
    columns = [study.table[name] for name in study.inputs if study.table[name].kind != "text"]
    has_text = len(columns) < len(study.inputs)
    columns = [column for column in columns if not tells_the_time(study, column)]
    most = int(np.clip(_MOST_CELLS // max(len(columns), 1), 500, _MOST_ROWS))
    some_old, some_new, *stretches = (
        _thinned(study.design.in_proportion(rows, most), most)
        for rows in (old, new, *_earlier_stretches(study, old, new))
    )
    found, p_values = [], []
    for column in columns:
        before, coded = column_values(column, some_old), is_coded(column)
        psi, p_value = population_stability(
            before, column_values(column, some_new), categories=coded
        )
        clear = psi >= MODERATE and p_value < _SIGNIFICANT / len(columns)
        clear = clear and len(new) >= _FEWEST_TO_COMPARE
        if clear and stretches:
            earlier = (column_values(column, rows) for rows in stretches)
            usual = max(population_stability(before, e, categories=coded)[0] for e in earlier)
            clear = psi > 1.25 * usual
        far = 0 if coded else _far_rows(column_values(column, old), column_values(column, new))
        found.append(ColumnShift(name=column.name, psi=psi, clear=clear, far_rows=far))
        p_values.append(p_value)

    def precedence(shift: ColumnShift) -> tuple[bool, bool, float]:
        bearing = 1.0
        if reference is not None and (shift.clear or shift.far_rows):
            bearing = _bearing(study.table[shift.name], reference)
        return not shift.far_rows, not shift.clear, -shift.psi * bearing

    found.sort(key=precedence)
    if reference is None or current is None:
        return Shift(found, None)
    return Shift(
        found, _score_shift(reference, current, stretches, has_text or _any_moved(p_values))
    )


def _bearing(column: Column, p: Predictions) -> float:
    """The correlation ratio of a model's answers with a column's bands: 0 to 1."""
    if not p.task.has_folds or not len(p):
        return 1.0
    p = p.take(_thinned(np.arange(len(p)), _MOST_ROWS))
    answers = pd.DataFrame(get_y_pred(p) if p.scores is None else p.scores, dtype=float)
    between = answers.groupby(group_briefly(column, p.row).codes).transform("mean").var().sum()
    return float(np.sqrt(between / total)) if (total := answers.var().sum()) > 0 else 1.0


def _thinned(rows: np.ndarray, most: int) -> np.ndarray:
    return rows if len(rows) <= most else np.random.default_rng(0).choice(rows, most, replace=False)


def _any_moved(p_values: list[float]) -> bool:
    """Whether the inputs moved at all, taken together (Fisher's method)."""
    from scipy.special import chdtrc

    statistic = -2 * np.log(np.maximum(p_values, 1e-300)).sum()
    return bool(p_values) and bool(chdtrc(2 * len(p_values), statistic) < 0.05)


def _date_column(study: Study) -> Column | None:
    inputs = (study.table[name] for name in study.inputs)
    return next((c for c in inputs if c.kind == "date" and dates_the_row(c)), None)


def _earlier_stretches(study: Study, old: np.ndarray, new: np.ndarray) -> Iterator[np.ndarray]:
    """If the new rows continue a dated series, stretches of it that are as long as they are.

    Any one week is unlike the whole year, so a later week is held against earlier weeks.
    """
    if study.design.times is not None:
        times = study.design.times[old]
    elif study.recipe.split == "time":
        times = old
    elif (column := _date_column(study)) is not None:
        times = column_values(column, old)
        known = times[~np.isnan(times)]
        if not len(known) or np.mean(column_values(column, new) >= np.quantile(known, 0.9)) < 0.9:
            return
    else:
        return
    in_order = old[np.argsort(times, kind="stable")]
    if len(old) >= 4 * len(new):
        for start in np.linspace(0, len(old) - len(new), _EARLIER_STRETCHES).astype(int):
            yield in_order[start : start + len(new)]


def training_range(values: np.ndarray) -> tuple[float, float]:
    known = values[~np.isnan(values)]
    return (known.min(), known.max()) if len(known) else (np.nan, np.nan)


def spans_outside(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """How far each new value lies outside the training range, in widths of that range."""
    low, high = training_range(old)
    if not high > low:
        return np.zeros(len(new))
    return np.nan_to_num(np.maximum(low - new, new - high) / (high - low))


def _far_rows(old: np.ndarray, new: np.ndarray) -> int:
    spans = spans_outside(old, new)
    far = int(np.count_nonzero(spans > 1))
    # A long tail gives a few such values: the most extreme of all the rows are new by chance.
    chance = (len(new) / (len(new) + len(old))) ** far
    return far if chance < _SIGNIFICANT / 5 or (spans > 20).any() else 0


def _score_shift(
    reference: Predictions, current: Predictions, stretches: list[np.ndarray], inputs_moved: bool
) -> ScoreShift | None:
    """Two fits of a model spread their scores differently, so the mean must move as well."""
    reference, current = (
        p.take(p.design.in_proportion(np.arange(len(p)), _MOST_ROWS)) for p in (reference, current)
    )
    before, after = (p.predicted if p.scores is None else p.scores for p in (reference, current))
    if before is None or after is None or not reference.task.has_folds:
        return None
    before, after = before.reshape(len(before), -1), after.reshape(len(after), -1)
    spread = np.maximum(before.std(axis=0), 1e-12)
    moves = np.abs(after.mean(axis=0) - before.mean(axis=0)) / spread
    place = int(moves.argmax())
    if reference.task is Task.CLASSIFICATION and before.shape[1] == 2:
        place = int(before.mean(axis=0).argmin())  # both move alike, so the rarer is named
    old, new = before[:, place], after[:, place]
    psi, p_value = population_stability(old, new)
    error = np.sqrt(1 / len(np.unique(reference.row)) + 1 / len(new))
    least = max(_SCORE_MOVE, (2.6 + 0.3 * np.log(len(moves))) * error)
    by_row = pd.Series(old).groupby(reference.row).mean() if stretches else pd.Series()
    for rows in stretches:
        least = np.fmax(least, 1.25 * abs(by_row.reindex(rows).mean() - old.mean()) / spread[place])
    clear = inputs_moved and len(new) >= _FEWEST_TO_COMPARE and moves[place] >= least
    return ScoreShift(
        label=None if reference.scores is None else reference.classes[place],
        before=float(old.mean()),
        after=float(new.mean()),
        psi=psi,
        clear=bool(clear and psi >= MODERATE and p_value < 0.05),
    )
