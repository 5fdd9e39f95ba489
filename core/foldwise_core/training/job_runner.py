"""Where a job is done. Every executor ends here, so all give the same numbers."""

from __future__ import annotations

import logging
import time
from dataclasses import replace

from foldwise_core.models.catalogue import model_for
from foldwise_core.results import Part
from foldwise_core.splitting.stratify import subset
from foldwise_core.thread_limits import importing
from foldwise_core.training.clustering import cluster
from foldwise_core.training.fold import Fold, Rows
from foldwise_core.training.importance import importance, telling_words
from foldwise_core.training.jobs import Job, Outcome, Problem
from foldwise_core.training.tuning import tuned

_PARTS: tuple[tuple[Rows, Part], ...] = (("test", "test"), ("sample", "training"))


class Bench:
    """Keeps the last fold, since jobs come fold by fold. It serves one thread."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._folds: dict[tuple[int, float], Fold] = {}

    def clear(self) -> None:
        self._folds.clear()

    def run(self, job: Job) -> Outcome:
        """Never raises: a failure is the outcome of that job alone."""
        started = time.perf_counter()
        try:
            with importing():
                pass  # numpy's threads are limited even for a model that imports nothing
            outcome = self._run(job, self._fold(job))
        except MemoryError:
            self.clear()
            outcome = Outcome(error="It ran out of memory. Use a sample of the rows.")
        except Exception as error:
            logging.getLogger(__name__).info("%s failed", job, exc_info=True)
            reason = str(error).strip().partition("\n")[0][:300] or type(error).__name__
            outcome = Outcome(error=f"It could not be fitted: {reason}")
        return replace(outcome, seconds=time.perf_counter() - started)

    def _fold(self, job: Job) -> Fold:
        problem, key = self.problem, (job.split, job.share)
        if key not in self._folds:
            self.clear()
            split = problem.splits[job.split]
            train = split.pool if split.pool is split.test else split.train
            if job.share < 1:
                seed = problem.options.seed + job.split
                train = train[subset(problem.ties.take(train), len(train), job.share, seed)]
            self._folds[key] = Fold(problem, split, train)
        return self._folds[key]

    def _run(self, job: Job, fold: Fold) -> Outcome:
        model, settings = model_for(self.problem.task, job.model), dict(job.settings)
        if job.kind == "cluster":
            return cluster(fold, model, settings, job.closely)
        tuning = None
        if job.tune:
            settings, tuning = tuned(fold, model, settings, job.tune)
        fitted = fold.fit(model, settings)
        if job.judging:
            return Outcome(importance=importance(fold, model, fitted, job.judging))
        outcome = Outcome(
            fold.predicted(model, fitted, "test"),
            tuning=tuning,
            settings={**settings, **fitted.chosen},
            converged=bool(fitted.converged),
        )
        if not job.closely:
            return outcome
        outcome = replace(
            outcome, training=fold.predicted(model, fitted, "sample", part="training")
        )
        if job.share < 1:
            return outcome
        rounds = tuple(
            fold.predictions(answers, getattr(fold, rows), part=part, step=step)
            for rows, part in (_PARTS if fitted.steps else ())
            for step, answers in zip(
                fitted.steps, fitted.staged(fold.matrix(model.form, rows)), strict=True
            )
        )
        words = telling_words(fold, fitted) if job.split == 0 else None
        return replace(outcome, rounds=rounds, words=words)
