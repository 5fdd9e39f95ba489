"""Collect the results of single fits into the `Results` of a run."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from foldwise_core.execution.findings import fit_findings, plan_findings
from foldwise_core.execution.last_value import last_value_result, previous_values
from foldwise_core.execution.plan import Plan, model_choices
from foldwise_core.findings import Finding
from foldwise_core.models.catalogue import get_model, model_title
from foldwise_core.recipe import BASELINE, ModelChoice
from foldwise_core.results import ModelResult, Predictions, Results, concat_predictions
from foldwise_core.scoring.primary_metric import class_sizes
from foldwise_core.splitting.splits import describe_split
from foldwise_core.study.study import Study
from foldwise_core.tasks import Task
from foldwise_core.training.jobs import FitJob, FitResult, concat_tables
from foldwise_core.wording import quote

State = Literal["running", "stopped", "complete"]


def _commonest_class(study: Study) -> str:
    sizes = class_sizes(study)
    return f"Always {quote(max(sizes, key=sizes.__getitem__), 24)}"


_FOUND_SETTINGS = {"clusters": "Clusters", "log_scale": "Log scale, with smearing"}
_BASELINE_TITLES = {
    Task.CLASSIFICATION: _commonest_class,
    Task.MULTILABEL: lambda study: "Always the usual labels",
    Task.REGRESSION: lambda study: "Always the average",
    Task.CLUSTERING: lambda study: "Random groups",
}


class ResultsCollector:
    """Any thread may ask for results. A model with nothing new keeps its `ModelResult` object."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._study = plan, plan.study
        self._method = describe_split(plan.study, list(plan.splits[: len(plan.scores[BASELINE])]))
        self._findings = plan_findings(plan.study)
        self._previous = previous_values(plan.study)
        self._known: dict[str, tuple[object, ModelResult]] = {}
        self._joined: dict[tuple[str, str], tuple[int, Predictions]] = {}
        self._lock = threading.Lock()

    def results(
        self, done: Mapping[FitJob, FitResult], state: State, findings: Sequence[Finding] = ()
    ) -> Results:
        models: list[ModelResult] = []
        found = [*findings, *self._findings]
        with self._lock:
            for name, choice in model_choices(self._study).items():
                folds = [done[job] for job in self._plan.scores[name] if job in done]
                steps = [done[job] for job in self._plan.curves.get(name, ()) if job in done]
                # Clusters are drawn on the points that come with the baseline's.
                points = None
                if self._study.task is Task.CLUSTERING and name != BASELINE:
                    points = None if models[0].test is None else models[0].test.points
                    folds = [fold for fold in folds if fold.error or points is not None]
                version = len(folds), len(steps)
                if self._known.get(name, (None,))[0] != version:
                    self._known[name] = version, self._model(choice, folds, done, points)
                models.append(self._known[name][1])
                found += fit_findings(self._study, choice, models[-1].title, folds, steps)
        if self._previous is not None:
            models.insert(1, last_value_result(models[0], self._previous))
        return Results(self._study, tuple(models), self._method, state, tuple(found))

    def _model(
        self,
        choice: ModelChoice,
        folds: list[FitResult],
        done: Mapping[FitJob, FitResult],
        points: np.ndarray | None,
    ) -> ModelResult:
        study, name = self._study, choice.name
        task = study.recipe.task
        title = _BASELINE_TITLES[task](study) if name == BASELINE else model_title(task, choice)
        jobs = {*self._plan.scores[name], *self._plan.curves.get(name, ())}
        seconds = sum(done[job].seconds for job in jobs if job in done)
        error = next((fold.error for fold in folds if fold.error), "")
        if error or not folds:
            return ModelResult(name, title, error=error, seconds=seconds)
        test = self._join(name, "test", [fold.test for fold in folds])
        curve, rounds = self._curves(name, done)
        tunings = [fold.tuning for fold in folds if fold.tuning is not None]
        return ModelResult(
            name,
            title,
            test if test is None or points is None else replace(test, points=points),
            self._join(name, "training", [fold.training for fold in folds]),
            curve=curve or folds[0].curve,
            rounds=rounds,
            resamples=folds[0].resamples,
            tuning=pd.concat(tunings, ignore_index=True) if tunings else None,
            words=next((fold.words for fold in folds if fold.words is not None), None),
            tables=concat_tables(folds),
            settings=_usual_settings(task, choice, folds),
            seconds=seconds,
        )

    def _join(self, name: str, part: str, pieces: list[Predictions | None]) -> Predictions | None:
        present = [piece for piece in pieces if piece is not None]
        if len(present) < 2:
            return present[0] if present else None
        if self._joined.get((name, part), (0,))[0] != len(present):
            size = round(np.mean([piece.size for piece in present]))
            self._joined[name, part] = len(present), replace(concat_predictions(present), size=size)
        return self._joined[name, part][1]

    def _curves(
        self, name: str, done: Mapping[FitJob, FitResult]
    ) -> tuple[tuple[Predictions, ...], tuple[Predictions, ...]]:
        jobs = self._plan.curves.get(name, [])
        shares = sorted({job.share for job in jobs})
        scheme = "folds" if self._plan.scheme == "loo" else self._plan.scheme
        ready = [(job, done[job]) for job in jobs if job in done]

        def tested(job: FitJob, test: Predictions | None) -> Predictions | None:
            """The scored fit ends the curve, on the same rows as its other steps."""
            split = self._plan.splits[job.split]
            if test is None or job.share < 1 or split.curve_share == 1:
                return test
            return test.take(split.curve_places)

        curve = tuple(
            replace(piece, step=shares.index(job.share), scheme=scheme)
            for job, result in ready
            for piece in (tested(job, result.test), result.training)
            if piece is not None
        )
        rounds = (replace(piece, scheme=scheme) for _, result in ready for piece in result.rounds)
        return curve, tuple(rounds)


def _usual_settings(task: Task, choice: ModelChoice, folds: list[FitResult]) -> dict[str, object]:
    """Where tuning or the size of a fold made them differ, those that most folds used."""
    usual = dict(Counter(tuple(fold.settings.items()) for fold in folds).most_common(1)[0][0])
    found = {label: usual[key] for key, label in _FOUND_SETTINGS.items() if key in usual}
    return {**found, **get_model(task, choice.key).label_settings(usual)}
