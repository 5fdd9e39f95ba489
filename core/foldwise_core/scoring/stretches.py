"""Put stretches of time into a run's Design, where its errors follow one another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise_core.recipe import BASELINES
from foldwise_core.results import Predictions, Results
from foldwise_core.scoring.groups.group_columns import dating_columns, is_by_period
from foldwise_core.scoring.resampling import dense_rank
from foldwise_core.scoring.serial import (
    FEWEST_STRETCHES,
    count_stretches,
    cut_stretches,
    row_errors,
    serial_p_value,
    without_spell,
    without_trend,
)
from foldwise_core.study.rows import rank_values
from foldwise_core.study.study import Study

_LEVEL = 0.01
_LEVEL_IN_ORDER = 0.1  # where the test itself follows time, a weaker sign is enough
_FEWEST_ROWS = 40
_FEWEST_MOMENTS = 4


def with_stretches(results: Results) -> Results:
    """The same results unless, by a date or the order of the test, errors follow one another."""
    study = results.study
    tests = [
        m.test.take(m.test.repeat == 0) if m.test.repeat.any() else m.test
        for m in results.models
        if m.test is not None and m.name not in BASELINES
    ]
    if not study.task.needs_target or not tests or "time_order" in study.recipe.overruled:
        return results
    if study.follow_up and study.recipe.split not in ("time", "blocks"):
        return results  # later rows were watched for less long, which is no run of luck
    p = max(tests, key=len)
    whole = [test for test in tests if np.array_equal(test.row, p.row)]
    for name, times, in_order in _orders(study, p):
        if count := _stretches_needed(whole, times, in_order):
            return with_design_of(results, p.row, cut_stretches(times, count), name)
    return results


def with_design_of(
    results: Results, rows: np.ndarray, stretches: np.ndarray, column: str | None
) -> Results:
    """With these stretches for these rows. The table's other rows make one more stretch."""
    study = results.study
    every = np.full(len(study.table), stretches.max() + 1, dtype=stretches.dtype)
    every[rows] = stretches
    models = tuple(
        m if m.test is None else replace(m, test=_stretched(m.test, every[m.test.row]))
        for m in results.models
    )
    design = replace(study.design, stretches=every, stretches_by=column)
    return replace(results, study=replace(study, design=design), models=models)


def with_own_stretches(p: Predictions, study: Study) -> Predictions:
    """Rows that were tested apart from the run, and follow one another if its rows do."""
    if study.design.stretches is None:
        return p
    name = study.design.stretches_by
    times = p.row if name is None else rank_values(study.table[name])[p.row]
    return _stretched(p, cut_stretches(times, FEWEST_STRETCHES)) if times.max() >= 0 else p


def _stretched(p: Predictions, stretches: np.ndarray) -> Predictions:
    return replace(p, design=replace(p.design, stretches=stretches))


def _orders(study: Study, p: Predictions) -> Iterator[tuple[str | None, np.ndarray, bool]]:
    """Each column that may date the tested rows, their times, and whether the test follows it."""
    recipe, table = study.recipe, study.table
    later = not recipe.given and recipe.split in ("time", "holdout")
    asked = (
        by.column
        for by in recipe.judging.by
        if by.column in table and is_by_period(by, table, recipe)
    )
    for name in dict.fromkeys((*filter(None, [recipe.time]), *dating_columns(study, 0.5), *asked)):
        yield name, rank_values(table[name])[p.row], later and name == recipe.time
    if recipe.given:
        return
    if recipe.split == "time" and not recipe.time:
        yield None, p.row, True
    if recipe.split == "blocks":
        yield None, _through_sections(p), True


def _through_sections(p: Predictions) -> np.ndarray:
    """Ranks by fold, then by place in the fold's part of a section, such as a sorted class."""
    order = np.argsort(p.row)
    fold = p.fold[order]
    run = np.cumsum(np.r_[0, fold[1:] != fold[:-1]])
    sizes = np.bincount(run)
    place = np.empty(len(p))
    place[order] = fold + (np.arange(len(p)) - (np.cumsum(sizes) - sizes)[run] + 0.5) / sizes[run]
    return pd.factorize(place, sort=True)[0]


def _stretches_needed(tests: list[Predictions], times: np.ndarray, in_order: bool) -> int:
    """0 where no model's errors clearly follow one another."""
    dated = times >= 0
    if np.count_nonzero(dated) < _FEWEST_ROWS:
        return 0
    times, design = dense_rank(times[dated]), tests[0].design.take(dated)
    if times.max() + 1 < _FEWEST_MOMENTS:
        return 0
    weight, subjects = design.weights(len(times)), design.subjects
    errors = [values[dated] for test in tests for values in row_errors(test)]
    if not errors:
        return 0
    if subjects is not None:
        # Subjects that are there throughout would hide what the moments share.
        subject = dense_rank(subjects)
        sizes = np.bincount(subject, weight)
        errors += [e - (np.bincount(subject, weight * e) / sizes)[subject] for e in errors]
    level = [without_trend(values, weight, times) for values in errors]

    def follow(series: list[np.ndarray], chance: float = _LEVEL) -> bool:
        return serial_p_value(series, weight, times, subjects) < chance

    if in_order:
        needed = follow([e - np.average(e, weights=weight) for e in errors], _LEVEL_IN_ORDER)
    else:  # one bad spell is news, and must not pass for the usual luck
        needed = follow(level) and follow(
            [without_trend(without_spell(e, weight, times), weight, times) for e in errors]
        )
    return count_stretches(level, weight, times) if needed else 0
