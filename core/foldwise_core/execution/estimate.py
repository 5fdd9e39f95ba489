"""How long a run will take and how much memory it needs, before it starts."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import psutil

from foldwise_core.execution.executors import default_workers
from foldwise_core.findings import Finding, Fix
from foldwise_core.models.amounts import suits_log_scale
from foldwise_core.models.catalogue import get_model, model_keys
from foldwise_core.models.spec import DataSize, ModelSpec
from foldwise_core.preprocessing.preprocessor import MOST_DENSE_CELLS
from foldwise_core.preprocessing.sentences.embedding import USUAL_WIDTH
from foldwise_core.recipe import BASELINE, ModelChoice, Recipe
from foldwise_core.splitting.fold_count import fewer_folds, fold_count
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.training.log_scale import TRIAL_ROWS
from foldwise_core.training.tuning import INNER_FOLDS

MEMORY_GOAL = 3.7e9  # more workers are used only while all processes stay under it
_PROCESS = 2e8
_ENSEMBLE_TREES = 3e8
_WORDS_PER_TEXT = 30


@dataclass(frozen=True)
class CostEstimate:
    seconds: dict[str, float]  # by catalogue key: the wait that this model adds to a run
    memory: float  # bytes, over all processes
    workers: int
    findings: tuple[Finding, ...] = ()


def curve_folds(study: Study) -> int:
    """A large table's folds agree so well that three give the learning curve, or even one."""
    if fewer_folds(study):
        return 1
    return 5 if len(study.rows) < 5_000 else 3


def curve_shares(study: Study) -> tuple[float, ...]:
    """Of a fold's training rows. A very large table's curve is smooth enough for wider steps."""
    return (1 / 32, 1 / 8, 1 / 2) if fewer_folds(study) else (1 / 16, 1 / 8, 1 / 4, 1 / 2)


def data_size(study: Study) -> DataSize:
    columns = width = 0
    for name in study.inputs:
        column = study.table[name]
        if column.kind == "category":
            values = len(column.values.dtype.categories)
            mine = 1, 1 if values <= 2 else min(values, 50)
        else:
            mine = {"date": (5, 25), "text": (2 * _WORDS_PER_TEXT, 100)}.get(column.kind, (1, 1))
        columns, width = columns + mine[0], width + mine[1]
    if study.recipe.text_model:
        dimensions = USUAL_WIDTH * len(study.text_inputs)
        columns, width = columns + dimensions, width + dimensions
    one_class = study.task is Task.CLASSIFICATION
    outputs = len(study.classes) if one_class and len(study.classes) > 2 else 1
    amounts = study.actual if study.task is Task.REGRESSION and study.recipe.heed_skew else None
    tries_log = amounts is not None and suits_log_scale(amounts[study.rows])
    return DataSize(len(study.rows), columns, width, outputs, tries_log)


def is_recalibrated(recipe: Recipe, choice: ModelChoice) -> bool:
    return recipe.recalibrate and recipe.task == Task.CLASSIFICATION and choice.key != BASELINE


def fit_seconds(study: Study, choice: ModelChoice, size: DataSize, rows: float) -> float:
    """One model on that many training rows, with its tuning and all its labels."""
    model = get_model(study.recipe.task, choice.key)
    settings = model.resolve_settings(choice.settings)
    seconds = sum(member_seconds(study, model, settings, replace(size, rows=rows)))
    inner_size = replace(size, rows=rows * (1 - 1 / INNER_FOLDS))
    inner = sum(member_seconds(study, model, settings, inner_size))
    if choice.tune:
        seconds += INNER_FOLDS * len(model.candidates()) * inner * model.tunable
    if is_recalibrated(study.recipe, choice):
        seconds += INNER_FOLDS * inner
    if size.tries_log and not model.members:
        seconds += INNER_FOLDS * model.seconds(
            replace(size, rows=min(inner_size.rows, TRIAL_ROWS)), settings
        )
    return seconds


def member_seconds(
    study: Study, model: ModelSpec, settings: Mapping[str, Any], size: DataSize
) -> list[float]:
    """One fit of each member of an ensemble, or of any other model, for all labels."""
    several = study.task is Task.MULTILABEL
    seconds = []
    for member in model.members or (model,):
        one_by_one = several and (not member.all_labels or settings.get("chain"))
        seconds.append(member.seconds(size, settings) * (len(study.classes) if one_by_one else 1))
    return seconds


def estimate_cost(study: Study, workers: int | None = None) -> CostEstimate:
    size = data_size(study)
    fits, share = _fits(study)
    curves, parts = min(fits, curve_folds(study)), curve_shares(study)
    shared, each = _memory(study, size)
    free = psutil.virtual_memory().available * 0.8
    room = int((min(free, MEMORY_GOAL) - shared) // each)
    workers = max(1, min(workers or default_workers(), room))

    def wait(choice: ModelChoice) -> float:
        rows = size.rows * share
        seconds = fits * fit_seconds(study, choice, size, rows)
        if study.recipe.learning_curve and study.task.has_folds:
            curve = sum(fit_seconds(study, choice, size, rows * part) for part in parts)
            seconds += curve * curves
        jobs = fits * max(len(get_model(study.task, choice.key).members), 1)
        return seconds / min(workers, jobs)

    seconds = {}
    for key in model_keys(study.task, study.follow_up is not None):
        chosen = [choice for choice in study.recipe.models if choice.key == key]
        seconds[key] = sum(map(wait, chosen or [ModelChoice(key, key)]))
    memory = shared + workers * each
    findings = () if memory <= free else (_too_large(study, memory, free),)
    return CostEstimate(seconds, memory, workers, findings)


def _fits(study: Study) -> tuple[int, float]:
    """The number of folds, and the share of the rows that each trains on."""
    recipe, folds = study.recipe, fold_count(study)
    if study.task is Task.CLUSTERING or recipe.split == "test_file":
        return 1, 1.0
    if recipe.split == "holdout":
        return 1, 1 - recipe.test_share
    if recipe.split == "time":
        return max(folds, 1), 0.5
    if recipe.split == "blocks":
        return max(folds, 1), 1 - 1 / max(folds, 2)
    if recipe.split == "kfold":
        return max(folds * recipe.repeats, 1), 1 - 1 / max(folds, 2)
    units = study.design.folds if recipe.split == "column" else study.design.subjects
    folds = len(study.rows) if units is None else len(np.unique(units[study.rows]))
    return max(folds, 1), 1 - 1 / max(folds, 2)


def _memory(study: Study, size: DataSize) -> tuple[float, float]:
    """Bytes in the main process, and in each worker."""
    recipe = study.recipe
    outputs = max(len(study.classes), 1) if study.task.has_classes else 1
    inputs = 7 * size.rows * size.columns
    # Predictions are held fold by fold, and once more joined.
    answers = size.rows * (len(recipe.models) + 1) * recipe.repeats * (16 * outputs + 40)
    models = [get_model(recipe.task, choice.key) for choice in recipe.models]
    forms = {member.input_format for model in models for member in model.members or (model,)}
    cells = size.rows * size.width * bool(forms & {"linear", "dense"})
    if "dense" not in forms:  # a larger matrix is held sparse
        cells = min(cells, MOST_DENSE_CELLS + size.rows * size.columns)
    copies = 1 if study.task.has_classes else 3  # linear regressions work in float64
    working = max(4 * cells * copies, 20 * size.rows * (size.columns + outputs))
    if any(model.members for model in models):  # an inner fold has its own copies of the rows
        working += 2 * inputs + 4 * cells + _ENSEMBLE_TREES * min(size.rows / 10_000, 1)
    return _PROCESS + 2 * inputs + answers, _PROCESS + 2 * inputs + 4 * cells + working


def _too_large(study: Study, memory: float, free: float) -> Finding:
    fitting = len(study.rows) * max(free - 2 * _PROCESS, 0) / max(memory - 2 * _PROCESS, 1) * 0.8
    rows = min(len(study.rows), max(1_000, int(float(f"{fitting:.1g}") * 0.5)))
    return Finding(
        "memory",
        "warning",
        f"This run needs about {memory / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free.",
        "Models may fail, or the computer may slow to a crawl.",
        f"Close other programs, or use a random sample of {rows:,} rows.",
        fix=Fix(f"Use a sample of {rows:,} rows", settings={"sample": rows}),
    )
