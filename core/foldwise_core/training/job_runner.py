"""Run one fit job. Every executor ends here, so all give the same numbers."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from foldwise_core.models.catalogue import get_model
from foldwise_core.results import Part
from foldwise_core.thread_limits import single_threaded_import
from foldwise_core.training.clustering import run_clustering
from foldwise_core.training.contributions import Explainer
from foldwise_core.training.explain import answer_request
from foldwise_core.training.fold import Fold, FoldPart, make_fold
from foldwise_core.training.forecast_fits import ForecastContext, OriginFits
from foldwise_core.training.importance import top_words
from foldwise_core.training.jobs import FitContext, FitJob, FitResult
from foldwise_core.training.log_scale import fit_on_best_scale
from foldwise_core.training.members import run_member
from foldwise_core.training.recalibration import recalibrate
from foldwise_core.training.requests import RowRequest
from foldwise_core.training.tuning import tune_hyperparameters

_PARTS: tuple[tuple[FoldPart, Part], ...] = (("curve", "test"), ("sample", "training"))


class JobRunner:
    """Keeps the last fold, since jobs come fold by fold. It serves one thread."""

    def __init__(self, context: FitContext) -> None:
        self.context = context
        self._folds: dict[tuple[int, float], Fold] = {}
        # It outlasts `clear`, so that a what-if is not fitted anew for each change.
        self._explainers: dict[FitJob, Explainer] = {}

    def clear(self) -> None:
        self._folds.clear()

    def run(self, job: FitJob) -> FitResult:
        return _attempt(job, lambda: self._run(job, self._fold(job)), self.clear)

    def _fold(self, job: FitJob) -> Fold:
        context, key = self.context, (job.split, job.share)
        if key not in self._folds:
            self.clear()
            self._folds[key] = make_fold(context, *key)
        return self._folds[key]

    def _run(self, job: FitJob, fold: Fold) -> FitResult:
        model, settings = get_model(self.context.task, job.model), dict(job.settings)
        if job.kind == "cluster":
            row = job.request.inputs if isinstance(job.request, RowRequest) else None
            return run_clustering(fold, model, settings, job.record_training_scores, row)
        fit = replace(job, request=None)
        if job.request and fit in self._explainers:
            return FitResult(tables=answer_request(self._explainers[fit], job.request))
        self._explainers.clear()
        if job.member is not None:
            return run_member(fold, job)
        tuning = None
        if job.tune:
            settings, tuning = tune_hyperparameters(fold, model, settings, job.tune)
        fitted = fit_on_best_scale(fold, model, settings)
        if job.recalibrate:
            fitted = recalibrate(fold, model, settings, fitted)
        if job.request:
            explainer = Explainer(fold, model, fitted)
            if isinstance(job.request, RowRequest):
                self._explainers[fit] = explainer
            return FitResult(tables=answer_request(explainer, job.request))
        result = FitResult(
            fold.predicted(model, fitted, "test"),
            tuning=tuning,
            settings={**settings, **fitted.chosen},
            converged=bool(fitted.converged),
        )
        if len(fold.pending):
            answers = fitted.predict(fold.matrix(model.input_format, "pending"))
            result = replace(result, tables=fold.pending_tables(answers))
        if not job.record_training_scores:
            return result
        result = replace(result, training=fold.predicted(model, fitted, "sample", part="training"))
        if job.share < 1:
            return result
        rounds = tuple(
            fold.predictions(answers, getattr(fold, rows), part=part, step=step)
            for rows, part in (_PARTS if fitted.steps else ())
            for step, answers in zip(
                fitted.steps, fitted.staged(fold.matrix(model.input_format, rows)), strict=True
            )
        )
        return replace(result, rounds=rounds, words=top_words(fold, fitted))


class ForecastRunner(OriginFits):
    def run(self, job: FitJob) -> FitResult:
        def fit() -> FitResult:
            return FitResult(tables={"forecast": self.forecast(job.model, job.split, job.member)})

        return _attempt(job, fit, self.clear)


def runner_for(context: FitContext | ForecastContext) -> JobRunner | ForecastRunner:
    return JobRunner(context) if isinstance(context, FitContext) else ForecastRunner(context)


def _attempt(job: FitJob, fit: Callable[[], FitResult], clear: Callable[[], None]) -> FitResult:
    """Never raises: a failure is the outcome of that job alone."""
    started = time.perf_counter()
    try:
        with single_threaded_import():
            pass  # numpy's threads are limited even for a model that imports nothing
        result = fit()
    except MemoryError:
        clear()
        result = FitResult(error="It ran out of memory. Use a sample of the rows.")
    except Exception as error:
        logging.getLogger(__name__).info("%s failed", job, exc_info=True)
        reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
        result = FitResult(error=f"It could not be fitted: {reason}")
    return replace(result, seconds=time.perf_counter() - started)
