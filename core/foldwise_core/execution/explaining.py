"""The fits that explain a model: its drivers and formula, and the reasons for rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from foldwise_core.data.table import Column
from foldwise_core.errors import UserError
from foldwise_core.execution.plan import Plan, get_choice, plan_once, plan_with_spares
from foldwise_core.models.catalogue import get_model
from foldwise_core.results import ModelResult
from foldwise_core.splitting.splits import Split
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.training.contributions import BACKGROUND_ROWS, MOST_SAMPLED_COLUMNS
from foldwise_core.training.jobs import FitJob, FitResult, concat_tables
from foldwise_core.training.requests import (
    DriversRequest,
    FormulaRequest,
    ReasonsRequest,
    Request,
    RowRequest,
)

_FOLDS, _FOLDS_OF_LARGE_DATA, _LARGE_DATA = 10, 5, 20_000
_SECONDS_A_PREDICTION = 5e-6


def plan_drivers(study: Study, name: str) -> Plan:
    """Shuffles in each fold and, for a model that has a formula, one fit on all rows."""
    if study.task is Task.CLUSTERING:
        raise UserError("Clusters have no test score to lose. See what sets each cluster apart.")
    choice = get_choice(study, name)
    plan, usable = _plan(study)
    count = _FOLDS if len(study.rows) < _LARGE_DATA else _FOLDS_OF_LARGE_DATA
    jobs = [
        _asking(plan.job(choice, s), DriversRequest(plan.scoring)) for s in sorted(usable[:count])
    ]
    if get_model(study.task, choice.key).formula:
        columns = [study.table[column] for column in study.inputs]
        request = FormulaRequest(
            kinds=tuple(column.kind for column in columns), values=tuple(map(_values, columns))
        )
        jobs.append(_asking(plan.job(choice, len(plan.splits) - 1), request))
    plan.scores[name] = jobs
    return plan


def with_drivers(model: ModelResult, fits: list[FitResult]) -> ModelResult:
    """The model's result, with the tables of a drivers plan put together."""
    tables = concat_tables(fits)
    by_column = tables["driver_groups"].groupby(["column", "group"], sort=False, as_index=False)
    tables["driver_groups"] = by_column.sum()
    importance = tables.pop("importance")
    return replace(model, importance=importance, tables=model.tables | tables)


def plan_reasons(study: Study, name: str, split: Split, request: ReasonsRequest) -> Plan:
    plan = plan_once(study, name, split)
    (job,) = plan.scores[name]
    predictions = (
        len(split.test) * 2 * BACKGROUND_ROWS * min(len(study.inputs), MOST_SAMPLED_COLUMNS)
    )
    seconds = job.seconds + predictions * _SECONDS_A_PREDICTION
    plan.scores[name] = [replace(job, request=request, seconds=seconds)]
    return plan


def plan_row(study: Study, name: str, row: int, request: RowRequest) -> tuple[Plan, bool]:
    """The fit that was tested on the row, if any was; and whether the fit learns from the row."""
    plan, usable = _plan(study)
    held_out = (place for place, split in enumerate(plan.splits[:-1]) if row in split.test)
    place = next(held_out, usable[0])
    plan.scores[name] = [_asking(plan.job(get_choice(study, name), place), request)]
    return plan, bool(np.isin(row, plan.splits[place].train))


def plan_new_row(study: Study, name: str, split: Split, request: RowRequest) -> Plan:
    plan = plan_once(study, name, split)
    plan.scores[name] = [_asking(job, request) for job in plan.scores[name]]
    return plan


def _plan(study: Study) -> tuple[Plan, Sequence[int]]:
    """The run's splits and then one of all rows. Shared, so that workers keep their data."""
    plan, _, usable = plan_with_spares(study)
    return replace(plan, splits=[*plan.splits, Split(0, 0, study.rows, study.rows)]), usable


def _asking(job: FitJob, request: Request) -> FitJob:
    return replace(job, request=request)


def _values(column: Column) -> tuple[str, ...]:
    """In the order of their codes."""
    if column.kind != "category":
        return ()
    categories = column.values.cat.categories
    return tuple(categories[categories.argsort()])
