"""Carry out plans on an executor, taking from the cache whatever has been fitted before."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from foldwise_core.errors import Cancelled, UserError
from foldwise_core.execution.cache import FitCache, Key
from foldwise_core.execution.collector import ResultsCollector, State
from foldwise_core.execution.estimate import estimate_cost
from foldwise_core.execution.executors import Executor
from foldwise_core.execution.explaining import plan_drivers, with_drivers
from foldwise_core.execution.member_jobs import MemberJobs
from foldwise_core.execution.plan import Plan, plan_once, plan_retest, plan_run
from foldwise_core.execution.progress import Progress, ProgressEstimator
from foldwise_core.execution.scheduler import run_jobs
from foldwise_core.findings import Finding
from foldwise_core.recipe import BASELINE
from foldwise_core.results import FinalTest, Predictions, Results, concat_predictions
from foldwise_core.scoring.stretches import with_own_stretches, with_stretches
from foldwise_core.splitting.holdout import make_final_split
from foldwise_core.splitting.splits import Split
from foldwise_core.study.design import Design
from foldwise_core.study.study import Study
from foldwise_core.training.jobs import (
    Context,
    FitContext,
    FitJob,
    FitResult,
    context_key,
    make_context,
)

Stopped = Callable[[], bool]
OnProgress = Callable[[Progress], None] | None


class Runner:
    """Serves one call at a time."""

    def __init__(self, executor: Executor, workers: int) -> None:
        self._executor, self._workers = executor, workers
        self.cache = FitCache()
        self.fits = 0
        self._context: FitContext | None = None
        self._last_run: set[Key] = set()

    def run(self, study: Study, stopped: Stopped, report: OnProgress) -> Results:
        plan = plan_run(study)
        collector, scored = ResultsCollector(plan), len(plan.scores[BASELINE])
        done: dict[FitJob, FitResult] = {}
        latest = 0

        def say(job: FitJob) -> str:
            nonlocal latest
            latest = max(latest, job.split + 1 if job.share == 1 else scored + 1)
            if latest > scored:
                return "Learning curves"
            return f"Fold {latest:,} of {scored:,}" if scored > 1 else "Fitting the models"

        def snapshot() -> Results:
            return collector.results(done.copy(), "running")

        state: State = "complete"
        findings = []
        self._last_run = set()
        try:
            self._carry_out(plan, done, stopped, _ProgressReporter(report, say, snapshot))
        except Cancelled:
            state = "stopped"
        except UserError as error:  # only a cluster refuses once the work has begun
            if not done:
                raise
            state = "stopped"
            advice = "What had finished is kept, and will not be fitted again."
            findings.append(Finding("cluster_lost", "warning", str(error), advice=advice))
        return with_stretches(collector.results(done, state, findings))

    def final_test(
        self, results: Results, model: str, look: int, stopped: Stopped, report: OnProgress
    ) -> Results:
        plan = plan_once(results.study, model, make_final_split(results.study))
        reporter = _ProgressReporter(report, lambda job: "Final test", lambda: results)
        test = self._all_of(plan, stopped, reporter)[0].test
        assert test is not None
        test = with_own_stretches(replace(test, part="sealed"), results.study)
        return replace(results, final=FinalTest(model, test, look))

    def importance(
        self, results: Results, model: str, stopped: Stopped, report: OnProgress
    ) -> Results:
        reporter = _ProgressReporter(report, lambda job: "Shuffling each column", lambda: results)
        fits = self._all_of(plan_drivers(results.study, model), stopped, reporter)
        models = (with_drivers(m, fits) if m.name == model else m for m in results.models)
        return replace(results, models=tuple(models))

    def carry_out(self, plan: Plan, stopped: Stopped) -> list[FitResult]:
        return self._all_of(plan, stopped, None)

    def retest(
        self, study: Study, models: Sequence[str], stopped: Stopped
    ) -> dict[str, Predictions]:
        plan = plan_retest(study, models)
        done: dict[FitJob, FitResult] = {}
        self._carry_out(plan, done, stopped, None)
        return {
            model: concat_predictions(
                [test for job in jobs if (test := done[job].test) is not None]
            )
            for model, jobs in plan.scores.items()
            if not any(done[job].error for job in jobs)
        }

    def predict(self, study: Study, model: str, split: Split, stopped: Stopped) -> Predictions:
        test = self._all_of(plan_once(study, model, split), stopped, None)[0].test
        assert test is not None
        return replace(test, row=np.arange(len(split.test)), actual=None, design=Design())

    def _all_of(
        self, plan: Plan, stopped: Stopped, reporter: _ProgressReporter | None
    ) -> list[FitResult]:
        done: dict[FitJob, FitResult] = {}
        self._carry_out(plan, done, stopped, reporter)
        for result in done.values():
            if result.error:
                raise UserError(f"The model gave no answer. {result.error}")
        return [done[job] for job in plan.jobs]

    def _carry_out(
        self,
        plan: Plan,
        done: dict[FitJob, FitResult],
        stopped: Stopped,
        reporter: _ProgressReporter | None,
    ) -> None:
        key = context_key(plan.study, plan.splits, plan.scheme)
        needed = {(key, job) for job in plan.jobs}
        self._last_run = self._last_run or needed
        done.update({job: fit for job in plan.jobs if (fit := self.cache.get((key, job)))})
        self.cache.trim(needed | self._last_run)
        jobs = [job for job in plan.jobs if job not in done]
        if not jobs:
            return
        if self._context is None or self._context.key != key:
            self._context = None  # freed before the next is made
            encoded = reporter.tell_encoded if reporter else None
            self._context = make_context(
                plan.study, plan.splits, plan.scheme, key, stopped, encoded
            )
        parts = MemberJobs(plan, self._context, jobs)
        jobs, clock = parts.jobs, ProgressEstimator(parts.jobs)

        def finished(job: FitJob, result: FitResult) -> None:
            clock.tick(job, result)
            if joined := parts.join(job, result):
                job, result = joined
                done[job] = result
                self.fits += 1
                self.cache.put((key, job), result)
            if reporter:
                reporter.tell(job, clock)

        workers = estimate_cost(plan.study, self._workers).workers
        self.fit_each(self._context, jobs, workers, stopped, finished)

    def fit_each(
        self,
        context: Context,
        jobs: Sequence[FitJob],
        workers: int,
        stopped: Stopped,
        finished: Callable[[FitJob, FitResult], None],
    ) -> None:
        try:
            slots = self._executor.slots(context, jobs, workers, stopped)
            with threadpool_limits(1):  # fits in threads lower the limit; this puts it back
                run_jobs(jobs, slots, stopped, finished)
        finally:
            self._executor.rest()


class _ProgressReporter:
    def __init__(
        self, report: OnProgress, say: Callable[[FitJob], str], snapshot: Callable[[], Results]
    ) -> None:
        self._report, self._say, self._snapshot = report, say, snapshot

    def tell(self, job: FitJob, clock: ProgressEstimator) -> None:
        if self._report:
            self._report(Progress(clock.done, self._say(job), clock.seconds_left, self._snapshot))

    def tell_encoded(self, done: int, total: int) -> None:
        if self._report:
            text = f"Reading the meaning of text {done + 1:,} of {total:,}"
            self._report(Progress(done / total, text, None, self._snapshot))
